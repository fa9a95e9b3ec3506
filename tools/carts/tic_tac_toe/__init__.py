"""Pig Tac Toe, the cartridge of `piglet lab versus`."""
