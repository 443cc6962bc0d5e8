"""Answers in, tidy frames out: figures, differences, agreement and rankings."""
