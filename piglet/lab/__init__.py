"""The classic experiments behind the brains. Only this package knows the games that they use."""
