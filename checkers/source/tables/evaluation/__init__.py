"""A small interpreter of Python, which computes a table without running the project."""
