"""The errors that stbtm raises on purpose."""

from collections.abc import Mapping


class InputError(ValueError):
    """Bad input. The message names the cause and the mend, and is shown to users as it is."""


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
