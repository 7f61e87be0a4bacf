"""What is done with a network and data: checks, effects over ensembles, and validation."""
