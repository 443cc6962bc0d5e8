"""Training and testing the classifiers of Markchom et al."""
