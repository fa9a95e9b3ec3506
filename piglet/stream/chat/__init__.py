"""A Twitch chat that can help her, and choose the next game."""
