"""What a caller may say about how to read a source."""

import zoneinfo
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from stbtm.errors import InputError

FIELDS = ("id", "user", "time", "text", "behavior", "lat", "lon", "place")
_MAPPABLE = (*FIELDS, "title", "coordinates")

Columns = Mapping[str, str | None]
Keep = Sequence[str] | str


@dataclass(frozen=True)
class ReadOptions:
    """
    columns: field → the column that holds it; "" or None switches the field off.
        "coordinates" names one column that holds both latitude and longitude.
        "title" names a column that is put before the text.
    keep: further columns to carry along as text, or "all".
    day_first: whether 01/02/2024 is 1 February. None accepts only what the dates themselves prove.
    lon_first: whether a pair of coordinates starts with the longitude. None accepts only what is proven.
    header: whether a table's first row names its columns. Without one they are "1", "2", ... None detects it.
    source_timezone: the zone of times that are written without one.
    encoding: of text files. None detects it from the start of each file.
    """

    columns: Columns | None = None
    keep: Keep | None = None
    day_first: bool | None = None
    lon_first: bool | None = None
    header: bool | None = None
    source_timezone: str = "UTC"
    encoding: str | None = None

    def __post_init__(self) -> None:
        for field in self.columns or {}:
            if field not in _MAPPABLE:
                raise InputError(f"`columns` names {field!r}, which is no field. Use {', '.join(_MAPPABLE)}.")
        for name in ("day_first", "lon_first", "header"):
            if getattr(self, name) not in (None, True, False):
                raise InputError(f"`{name}` is {getattr(self, name)!r}. Set it to True or False.")
        try:
            zoneinfo.ZoneInfo(self.source_timezone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"`source_timezone` is {self.source_timezone!r}, which is no time zone. "
                "Use a name such as 'America/New_York'."
            ) from None
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"`encoding` is {self.encoding!r}, which is no encoding. Use a name such as 'cp1252'."
            ) from None

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Like the constructor, but a misspelt keyword is an InputError that lists the right ones."""
        known = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in known:
                raise InputError(f"There is no option {name!r}. The reading options are {', '.join(known)}.")
        return cls(**keywords)
