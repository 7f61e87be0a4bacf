"""Measurements. Each module is a command, such as `python -m benchmarks.peers`."""
