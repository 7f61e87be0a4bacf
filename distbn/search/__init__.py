"""Search algorithms, one a file, and the operators they share."""
