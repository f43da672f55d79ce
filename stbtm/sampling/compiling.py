"""How the kernels are compiled and cached."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# Kernels allocate nothing, so reference counting is off; it would cost more than the arithmetic.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_SOURCE_DIGEST = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
)

inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def kernel(function: Callable) -> Any:
    """numba's cache watches only a function's own file, so the name carries a digest of its helpers' too."""
    function.__qualname__ += f"_{_SOURCE_DIGEST:08x}"
    return njit(cache=True, **_OPTIONS)(function)


def needs_compiling(compiled: Any) -> bool:
    """Whether neither this process nor an earlier one has compiled that kernel."""
    return not (
        compiled.signatures or any(Path(compiled.stats.cache_path).glob(f"*{compiled.__qualname__}*"))
    )
