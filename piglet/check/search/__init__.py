"""Plays a game in search of faults, dead ends, goals and its ending."""
