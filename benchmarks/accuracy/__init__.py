"""How near each method comes to the true graph, and whether its strengths can be believed."""
