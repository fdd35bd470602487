"""Drives an engine and judges what it does."""
