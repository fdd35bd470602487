"""Static analysis. Nothing here runs the code that it reads."""
