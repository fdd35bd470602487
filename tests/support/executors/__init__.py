"""Executors for testing the suite: lawful ones, and seeded faults."""
