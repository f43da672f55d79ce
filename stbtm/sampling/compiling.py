"""How the sampler's kernels are compiled."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit

from stbtm.jit import dispatcher_of

# Kernels allocate nothing, so reference counting is off; it would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

kernel: Callable = partial(dispatcher_of, helpers=sorted(Path(__file__).parent.glob("*.py")), **_OPTIONS)
inlined = njit(nogil=True, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
