"""Downloading and reading ComVE and ConceptNet, and the sources of an experiment's concepts."""
