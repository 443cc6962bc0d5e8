"""How good the bundled systems are."""
