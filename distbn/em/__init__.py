"""Learning from a table with blanks, by expectation maximisation."""
