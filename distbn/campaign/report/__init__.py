"""From a campaign's cells to tables, tests, plots and one page."""
