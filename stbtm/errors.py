"""The errors that stbtm raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the cause and the mend, and is shown to users as it is."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
