"""The window of `piglet replay`."""
