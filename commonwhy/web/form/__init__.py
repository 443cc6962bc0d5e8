"""The judging form."""
