"""Local search over orderings of the variables, for `order-ga` and `+refine`."""
