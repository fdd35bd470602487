"""Database connections, and the masking of credentials."""
