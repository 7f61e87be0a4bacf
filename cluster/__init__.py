"""Where work runs, in this process or on Ray. No other package imports Ray."""
