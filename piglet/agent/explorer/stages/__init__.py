"""The ways of searching. Each plans its own rollouts, and `shares.py` divides the frames."""
