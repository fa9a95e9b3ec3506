"""The show that follows a search which runs ahead of it."""
