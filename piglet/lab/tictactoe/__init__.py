"""Tic-tac-toe: its rules, its players, its cartridge, and three experiments."""
