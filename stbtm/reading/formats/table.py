"""The vocabulary in which formats are declared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from stbtm.reading.behavior import TWITTER_HANDLE
from stbtm.reading.options import FIELDS

Record: TypeAlias = dict[str, Any]
Sibling: TypeAlias = Callable[[str], bytes | None]
Unpack: TypeAlias = Callable[[Record], Iterable[Record]]

# A record from a list inside an object has that object's other keys under this one, with "path": the keys
# that lead to the list.
HOLDER = "\x00holder"

POINT_ROLES = ("lat", "lon", "lon_lat", "lat_lon", "coordinates")
PLACE_ROLES = ("box", "box_by_axis", "corner_of")
ROLES = (
    *dict.fromkeys((*FIELDS, *POINT_ROLES, *PLACE_ROLES)),
    "title",  # is put before the text, unless the text begins with it
    "account",  # stands in for a missing handle
    "url",  # ends in the id, and stands in for a missing or rounded one
    "date",  # for a time column that holds only the clock
    "time_parts",  # the year, month, day and so on, each in a column of its own
    "date_only",  # whether the time is a date without a clock
    "original",  # the whole text of the post that was retweeted
    "kind",  # the behavior, if its values say so
    "retweet",  # markers, also of quotes
    "reply",
    "thread",  # the id of the conversation's first post; a post with another id is a reply
    "addressees",  # handles
    "targets",
)


@dataclass(frozen=True)
class FieldTable:
    """
    telltale: space-separated columns that a source must all have to be of this format.
    columns: role → space-separated column names. Each post takes the first that is filled.
        `lon_lat`, `lat_lon` and `coordinates` (order unknown) hold a point in one cell. `box` holds a place's
        corners as lon, lat pairs, and `box_by_axis` its longitudes and then its latitudes. `corner_of` holds
        the type of the place whose corner may have been given as the point.
    rewrites: (pattern, replacement) pairs that undo the format's markup in the text.
    handle: the pattern of what follows an @, or None where the text does not spell handles out.
    id_prefix: what the format writes before every id.
    time_from_id: the written time is local to the collector, so a tweet's id tells it better.
    only: role → a pattern that a cell must hold to count for it, where a column holds several things.
    finished: the rows are posts already, so their text and their extra columns stay as they are.
    """

    name: str
    telltale: str
    columns: Mapping[str, str]
    rewrites: tuple[tuple[str, str], ...] = ()
    handle: str | None = TWITTER_HANDLE
    id_prefix: str = ""
    time_from_id: bool = False
    only: Mapping[str, str] = field(default_factory=dict)
    finished: bool = False


@dataclass(frozen=True)
class JsonFormat:
    """
    The table's columns are dotted paths into a post; `a[].b` gathers `b` from every item of the list `a`.

    signs: alternatives, each the space-separated paths that a record of this format has.
    required: a path without which a record is a notice and not a post.
    extras: further paths to carry along. None carries everything, for formats whose keys are free.
    unpacker: given the file's name and its siblings, the function that turns one record into its posts.
    raw_paths: what that function reads beside the table's own paths. Without them, it gets whole records.
    """

    table: FieldTable
    signs: tuple[str, ...]
    required: str
    extras: str | None
    unpacker: Callable[[str, Sibling], Unpack] | None = None
    raw_paths: str = ""

    def fits(self, record: Record) -> bool:
        return any(all(has(record, path) for path in sign.split()) for sign in self.signs)

    @property
    def paths(self) -> list[str]:
        named = " ".join([*self.table.columns.values(), self.table.telltale, self.extras or ""])
        return list(dict.fromkeys(named.split()))


def under(prefixes: str, paths: str) -> str:
    """Every path below every prefix."""
    return " ".join(f"{prefix}.{path}" for prefix in prefixes.split() for path in paths.split())


def dig(value: Any, *keys: str) -> Any:
    """The value at a path, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def has(record: Any, path: str) -> bool:
    """Whether a dotted path is there. A list stands for its first object."""
    for key in path.split("."):
        record = record if type(record) is dict else (objects(record) or [{}])[0]
        if key not in record:
            return False
        record = record[key]
    return True


def objects(value: Any) -> list[Record]:
    """The objects in a list, or the one object given."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
