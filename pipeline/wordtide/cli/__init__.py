"""The command line. Commands import their stage when they run, so queries start quickly."""
