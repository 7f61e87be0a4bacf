"""Which rows are observations, and what each stands for."""
