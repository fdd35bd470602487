"""The tables of `[tool.plangate]`, one module for each command."""
