"""Every parent set that a best network may need, and dynamic programming over them."""
