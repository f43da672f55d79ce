"""Topics in microblog posts: who writes about them, how, when and where."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stbtm.errors import Cancelled, InputError
from stbtm.progress import Progress

if TYPE_CHECKING:
    from stbtm.api import Model, fit, load
    from stbtm.collecting.collector import collect
    from stbtm.inspection.tables import inspect
    from stbtm.reading import read_posts

__all__ = ["Cancelled", "InputError", "Model", "Progress", "collect", "fit", "inspect", "load", "read_posts"]

# Imported on first use, so that `stbtm --help` does not wait for pandas.
_HOMES = {
    "Model": "stbtm.api",
    "collect": "stbtm.collecting.collector",
    "fit": "stbtm.api",
    "inspect": "stbtm.inspection.tables",
    "load": "stbtm.api",
    "read_posts": "stbtm.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stbtm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
