"""Homebrew games: finding them in the Homebrew Hub or a clone of it, and keeping them."""
