"""Sees which status writes a run of the user's own tests makes."""
