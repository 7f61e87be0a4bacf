"""Finding the table in a text file or a sheet: its separator, its header and what surrounds it."""
