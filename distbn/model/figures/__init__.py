"""Pictures for a paper: what they show, their legend, and their size on the page."""
