"""Directed acyclic graphs: equivalence classes, prior knowledge and distances."""
