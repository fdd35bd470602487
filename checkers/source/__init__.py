"""The source rules: what Python code declares and writes, found without running it."""
