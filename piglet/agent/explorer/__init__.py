"""The explorer's search, in the parts that fuzzers and Go-Explore use. Begin at `search.py`."""
