"""A run from checked options to its folder: what joins searches, islands and pools."""
