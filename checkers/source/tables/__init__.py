"""States and transition tables, computed by a small interpreter with no access to anything."""
