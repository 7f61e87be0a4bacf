"""The fitted network: its files, sampling and inference."""
