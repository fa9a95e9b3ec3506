"""Reaches any moment of a run, from its inputs and a cache of snapshots."""
