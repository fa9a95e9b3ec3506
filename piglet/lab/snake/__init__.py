"""Seven brains play Snake. docs/reference/lab.md describes the experiment."""
