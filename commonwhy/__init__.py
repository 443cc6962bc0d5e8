"""Say whether a statement is against common sense, explain why, and judge such explanations."""

from pathlib import Path

__version__ = "0.1.0"
__all__ = ["__version__"]

# In a checkout, core/, pipeline/, training/ and annotation/ lie beside this folder, not in it.
_root = Path(__file__).parent.parent
if (_root / "app.py").is_file() and (_root / "pipeline").is_dir():
    __path__.append(str(_root))
