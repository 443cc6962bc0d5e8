"""Who may come in: passwords, links and joining."""
