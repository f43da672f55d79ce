"""The errors that stbtm raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the cause and the mend, and is shown to users as it is."""


class AmbiguousInput(InputError):
    """The input can be read in two ways. Setting the reading option named in `option` tells which."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (str(self), self.option)


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
