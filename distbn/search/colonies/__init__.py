"""What the colonies of ants and of bees are made of."""
