"""What a name refers to, what type a value has, and where a definition is used."""
