"""The parts of the Explain page: what was asked, what the system found, and how it is shown."""
