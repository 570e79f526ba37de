"""Training on a Dask cluster, by iterative parameter mixing."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from rosenblatt.distributed.collections import fit as fit

# `fit` imports scikit-learn, which neither the command nor its workers need.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"collections": ["fit"]})
