"""Concepts from ConceptNet."""
