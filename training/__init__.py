"""ComVE, recipes, the training loop and metrics."""
