"""Coverage, false winners and power of the intervals and tests, in simulated studies."""
