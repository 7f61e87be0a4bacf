"""`pareto`: from a table and its class to the front of MDL against error."""
