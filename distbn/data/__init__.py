"""Reading, typing and binning a table."""
