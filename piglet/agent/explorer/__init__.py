"""The explorer's backtracker. `docs/explorer.md` explains the method."""
