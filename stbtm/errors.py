"""The errors that stbtm raises on purpose, and their advice in the terms of Python, the command line and the pages."""

from collections.abc import Mapping
from typing import Literal

Interface = Literal["command", "page"]

_REWORDINGS: dict[str, dict[Interface, str]] = {}


def advice(python: str, *, command: str, page: str) -> str:
    """A sentence for messages that names a keyword or a call, with the flag and the control that do the same.

    Declare it as a constant of its module. It is plain text, so it outlasts being quoted in another message, kept
    in a job, or sent from a worker. "" leaves it out of an interface that has no such thing.
    """
    _REWORDINGS[python] = {"command": command, "page": page}
    return python


def reworded(message: object, interface: Interface) -> str:
    """The message with its advice in the terms of that interface."""
    text = str(message)
    for python in sorted(_REWORDINGS, key=len, reverse=True):  # one may hold another
        text = text.replace(python, _REWORDINGS[python][interface])
    return text.strip()


class InputError(ValueError):
    """Bad input. The message names the cause and the mend. Only its `advice` may speak Python."""


class CallError(InputError):
    """A mistake that no page can make, such as an argument of the wrong type, so its message may speak Python."""


class AmbiguousInput(InputError):
    """The input can be read in two ways. Setting the reading option named in `option` tells which.

    Where that is "columns", several columns of `file` may hold `field`, and `candidates` has a few values of each.
    """

    def __init__(
        self,
        message: str,
        option: str,
        field: str | None = None,
        candidates: Mapping[str, list[str]] | None = None,
        file: str | None = None,
    ) -> None:
        super().__init__(message)
        self.option, self.field, self.candidates, self.file = option, field, dict(candidates or {}), file

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (str(self), self.option, self.field, self.candidates, self.file)


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
