"""Measures how far agents really get, in games whose progress is known to us and not to them."""
