"""Logarithms only as exact as a clue needs. Exact ones would be much of the cost of `fused`."""

import numpy as np
from numba import njit

from placeguard.privacy.traces import Singles

_BITS_OF_ONE = np.float32(1).view(np.int32)
_NATS_A_BIT = np.float32(np.log(2) / 2**23)


def rough_log(values: Singles, plus: float = 1) -> Singles:
    """log(x + plus) to within 0.06, exact at the powers of two. It may overwrite `values`.

    >>> rough_log(np.array([0, 1, 1000], np.float32)).astype(float).round(2).tolist()
    [0.0, 0.69, 6.9]
    """
    flat = values.ravel()
    _read_bits(flat, np.float32(plus))
    return flat.reshape(values.shape)


@njit(cache=True, nogil=True)
def _read_bits(values: Singles, plus: np.float32) -> None:
    """A float's bits, read as an integer, are nearly its logarithm."""
    for i in range(len(values)):
        bits = np.float32(values[i] + plus).view(np.int32)
        values[i] = np.float32(np.int32(bits - _BITS_OF_ONE)) * _NATS_A_BIT
