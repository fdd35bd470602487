"""The lifecycle oracle. It shares no decision code with the reference engine."""
