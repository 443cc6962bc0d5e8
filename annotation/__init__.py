"""Studies of finished outputs: assignment, store, statistics and report. No torch."""
