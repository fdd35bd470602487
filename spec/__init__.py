"""What the rules speak of, as data: states, the protocol, the catalogue and findings."""
