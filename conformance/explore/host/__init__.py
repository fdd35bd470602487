"""The child process, which imports the harness and runs one schedule at a time."""
