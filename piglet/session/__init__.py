"""Sessions: the file format, recording, replay and export."""
