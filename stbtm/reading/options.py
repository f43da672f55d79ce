"""What a caller may say about how to read a source."""

import re
import zoneinfo
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any, Self

from stbtm.errors import CallError, InputError

FIELDS = ("id", "user", "time", "text", "behavior", "lat", "lon", "place")
_MAPPABLE = (*FIELDS, "title", "coordinates")

Choices = Mapping[str, str | None]
Columns = Mapping[str, str | Choices | None]
Keep = Sequence[str] | str


@dataclass(frozen=True)
class ReadOptions:
    """
    columns: field → the column that holds it; "" or None switches the field off.
        "coordinates" names one column that holds both latitude and longitude.
        "title" names a column that is put before the text.
        Files of a layout without that column find their own.
    file_columns: a file's name, or a pattern such as "*.csv" → the `columns` of those files alone.
        Callers give these within `columns`.
    keep: further columns to carry along as text, or "all".
    day_first: whether 01/02/2024 is 1 February. None accepts only what the dates themselves prove.
    lon_first: whether a pair of coordinates starts with the longitude. None accepts only what is proven.
    header: whether a table's first row names its columns. Without one they are "1", "2", ... None detects it.
    source_timezone: the zone of times that are written without one.
    encoding: of text files. None detects it from the start of each file.
    """

    columns: Choices | None = None
    keep: Keep | None = None
    day_first: bool | None = None
    lon_first: bool | None = None
    header: bool | None = None
    source_timezone: str = "UTC"
    encoding: str | None = None
    file_columns: Mapping[str, Choices] | None = None

    def __post_init__(self) -> None:
        for field in chain(self.columns or {}, *(self.file_columns or {}).values()):
            if field not in _MAPPABLE:
                raise InputError(f"{field!r} is no field of a post. Use {', '.join(_MAPPABLE)}.")
        for name in ("day_first", "lon_first", "header"):
            if getattr(self, name) not in (None, True, False):
                raise CallError(f"`{name}` is {getattr(self, name)!r}. Set it to True or False.")
        try:
            zoneinfo.ZoneInfo(self.source_timezone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"{self.source_timezone!r} is no time zone. Use a name such as 'America/New_York'."
            ) from None
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is no encoding. Use a name such as 'cp1252'.") from None

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Like the constructor, but a misspelt keyword is an InputError that lists the right ones."""
        known = [field.name for field in fields(cls) if field.name != "file_columns"]
        for name in keywords:
            if name not in known:
                raise CallError(f"There is no option {name!r}. The reading options are {', '.join(known)}.")
        given = keywords.pop("columns", None) or {}
        by_file = {name: value for name, value in given.items() if isinstance(value, Mapping)}
        shared = {name: value for name, value in given.items() if name not in by_file}
        return cls(shared or None, file_columns=by_file or None, **keywords)

    @property
    def named_to_keep(self) -> list[str]:
        return [self.keep] if isinstance(self.keep, str) else [*(self.keep or ())]

    def check_files(self, names: Sequence[str]) -> None:
        """Raises InputError if columns were chosen for a file that is not among these."""
        for key in self.file_columns or {}:
            if not any(names_file(key, name) for name in names):
                shown = ", ".join(names[:5]) + (", ..." if names[5:] else "")
                raise InputError(
                    f"Columns were chosen for {key!r}, but no file has that name. The files are {shown}."
                )

    def for_file(self, name: str) -> Self:
        """The options of one file, by the name that messages give it."""
        own = [chosen for key, chosen in (self.file_columns or {}).items() if names_file(key, name)]
        if not own:
            return self
        merged = {field: column for chosen in (self.columns or {}, *own) for field, column in chosen.items()}
        return replace(self, columns=merged, file_columns=None)


def names_file(key: str, name: str) -> bool:
    """Whether a key of `file_columns` means this file: by its name, a pattern, or its folder or archive."""
    file = re.sub(r" \([^/]*\)$", "", name)  # a workbook's sheet follows its name
    names = (name, file, file.rpartition("/")[2])
    return name.startswith(f"{key}/") or any(key == each or fnmatchcase(each, key) for each in names)
