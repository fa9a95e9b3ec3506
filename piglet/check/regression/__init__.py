"""Tries an earlier check's findings, and its way to the ending, on a new build."""
