"""A bound on the score of every network, by integer programming."""
