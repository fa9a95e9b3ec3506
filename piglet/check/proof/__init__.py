"""Turns a fault that was seen into a finding: the shortest inputs, the cause and the files."""
