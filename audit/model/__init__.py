"""What is read from rows and then judged: histories, and the stages of their states."""
