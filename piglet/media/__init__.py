"""Makes a session into something to look at: videos, maps, pages and other emulators' files."""
