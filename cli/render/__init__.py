"""Turns reports into text."""
