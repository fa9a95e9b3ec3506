"""What every cartridge shares: start-up code, hardware names and asset converters."""
