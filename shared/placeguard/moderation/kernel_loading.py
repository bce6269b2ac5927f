"""Loads compiled kernels without starting the compiler, which takes a quarter of a short run."""

from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

_Kernel = TypeVar("_Kernel")
# This reaches into Numba, so any release that it was not checked against loads in the usual way.
_CHECKED = numba.version_info.short == (0, 68)


class _RuntimeOnlyCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, SciPy's BLAS included."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def quick_to_load(kernel: _Kernel) -> _Kernel:
    """For a cached kernel that Python calls, and that uses only arrays, numbers and `math`."""
    dispatcher: Any = kernel
    if _CHECKED and hasattr(kernel, "py_func"):  # NUMBA_DISABLE_JIT leaves a plain function.
        dispatcher._cache = _RuntimeOnlyCache(dispatcher.py_func)  # type: ignore[no-untyped-call]
    return kernel
