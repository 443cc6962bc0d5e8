"""The stages, the named systems, the model runtime and the bundled weights."""
