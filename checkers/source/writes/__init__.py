"""Follows the done state from each mention to a read or a write."""
