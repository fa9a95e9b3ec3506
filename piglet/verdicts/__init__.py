"""Says whether she has finished the game, is still finding things, or is stuck."""
