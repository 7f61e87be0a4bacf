"""Other tools' file formats, each read and written in one module."""
