"""The lifecycle engine."""
