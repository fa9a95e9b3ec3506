"""The compiled way to run frames. `docs/internals/engine.md` says how it works."""
