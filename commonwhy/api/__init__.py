"""The Python API. `commonwhy/__init__.py` hands out its names on first use."""
