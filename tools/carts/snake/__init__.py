"""Apple Snake, the cartridge of `piglet lab snake`."""
