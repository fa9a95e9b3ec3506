"""Truffle Trot, a platformer about a piglet who hunts truffles."""
