"""Drawing DAGs from their posterior. docs/posterior.md describes the method."""
