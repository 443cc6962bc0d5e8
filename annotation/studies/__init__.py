"""Creating studies, their rounds, imports, checks, rulings and the archive."""
