"""Recognises a fault, an ending or a test ROM's verdict when it happens."""
