"""The arrays that learners exchange, and the checks on those read from a model folder."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from placeguard.errors import PlaceguardError

Table = NDArray[np.float32]
"""A row for each tip and a column for each feature. NaN is a missing value."""
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def require(condition: bool | np.bool_, fault: str) -> None:
    if not condition:
        raise PlaceguardError(f"the model's learner is damaged ({fault}): train it again")


def require_array(array: NDArray[Any], dtype: type, shape: tuple[int, ...], name: str) -> None:
    """Compiled kernels check neither types nor bounds, so these are checked when loading."""
    require(array.dtype == dtype and array.shape == shape, f"{name} has the wrong type or shape")
    require(np.isfinite(array).all(), f"{name} is not finite")
