"""From columns to variables: what is chosen, what is decided, and the coding."""
