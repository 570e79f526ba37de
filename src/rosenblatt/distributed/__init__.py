"""Training on a Dask cluster, by iterative parameter mixing."""

from rosenblatt.distributed.collections import fit

__all__ = ["fit"]
