"""The optional profiles of the lifecycle contract. See docs/profiles.md."""
