"""Brains answer one question: which buttons now, held how long?"""

from piglet.brains.brain import Brain, Press

__all__ = ["Brain", "Press"]
