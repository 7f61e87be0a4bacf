"""Local search over orderings for tables with measurements, whose families can be large."""
