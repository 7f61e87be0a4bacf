"""Self-contained HTML pages: the report of a run, and the parts that other reports share."""
