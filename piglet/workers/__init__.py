"""Work in other processes: one pool for this machine, and the workers of a Dask cluster."""
