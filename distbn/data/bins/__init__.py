"""Methods that find the edges of bins, and what censored values ask of them."""
