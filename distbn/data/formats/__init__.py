"""One reader for each format. `data/sources.py` chooses among them."""
