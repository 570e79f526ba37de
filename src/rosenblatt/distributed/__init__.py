"""Training on Dask."""
