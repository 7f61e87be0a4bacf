"""The path of every command that learns: prepare, execute, finish, store. See `job.py`."""
