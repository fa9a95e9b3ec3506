"""Sessions: the file format, recording, resuming and playing back."""
