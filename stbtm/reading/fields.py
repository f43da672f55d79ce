"""Find a source's format, and which of its columns hold which part of a post."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading.column_values import Column
from stbtm.reading.formats.known import GENERIC, JSON_FORMATS, TABLES
from stbtm.reading.formats.table import PLACE_ROLES, POINT_ROLES, ROLES, FieldTable
from stbtm.reading.guessing import Guess
from stbtm.reading.ledger import LINE
from stbtm.reading.options import FIELDS, ReadOptions

_API_TEXTS = ("extendedtweetfulltext", "fulltext", "text")
_PAIR_ROLES = ("lon_lat", "lat_lon", "coordinates")
# Every column of these roles counts; of the others' usual names, only the best.
_GATHERED_ROLES = ("retweet", "reply", "addressees", "kind")
# What a named format may lack a column for, and is no use without.
_MAIN_ROLES = ("text", "time", "user", "account")
_CANDIDATES = 6
_WHAT = {"text": "the posts' text", "user": "the authors", "time": "the posts' times", "lat": "the latitude"}


@dataclass(frozen=True)
class Match:
    """A field table applied to one source: role → the columns found, best first."""

    table: FieldTable
    columns: Mapping[str, list[str]]
    found_by: Mapping[str, str] = field(default_factory=dict)  # role → why, where a usual name is not why
    doubts: Mapping[str, list[Column]] = field(default_factory=dict)  # role → the equally likely columns

    @property
    def reasons(self) -> dict[str, str]:
        """Why each field of `mapping` got its column, in words that follow "because"."""
        usual = f"{self.table.name} keeps it there" if self.table.name else "its name says so"
        reasons = {role: self.found_by.get(role, usual) for role in self.mapping}
        if "account" in self.found_by and not self.columns["user"]:
            reasons["user"] = self.found_by["account"]
        if markers := [repr(name) for role in ("retweet", "reply") for name in self.columns[role]]:
            reasons.setdefault("behavior", f"retweets and replies are marked in {', '.join(markers[:4])}")
        return reasons

    @property
    def mapping(self) -> dict[str, str]:
        """The column behind each field."""
        found = {
            **self.columns,
            "user": self.columns["user"] or self.columns["account"],
            "coordinates": [name for role in _PAIR_ROLES for name in self.columns[role]],
        }
        return {role: found[role][0] for role in (*FIELDS, "title", "coordinates") if found[role]}

    @property
    def is_declared(self) -> bool:
        """Whether this is a JSON format of which only declared paths are read, the same in every batch."""
        return any(known.table is self.table and known.extras is not None for known in JSON_FORMATS)

    @property
    def used(self) -> set[str]:
        """The columns that say nothing beyond what the posts themselves do."""
        roles = ROLES if self.is_declared else ("targets", "date_only")
        return {*self.mapping.values(), *(name for role in roles for name in self.columns[role])}


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """What is left of a column's name when case, spacing and punctuation do not count."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def known_keys(options: ReadOptions) -> set[str]:
    usual = [name for table in TABLES for names in table.columns.values() for name in names.split()]
    chosen = [str(name) for name in (options.columns or {}).values() if name]
    return {column_key(name) for name in usual + chosen}


def find_column(name: str, available: Sequence[str]) -> str | None:
    if name in available:
        return name
    return next((c for c in available if c != LINE and column_key(c) == column_key(name)), None)


def match_fields(
    names: Sequence[str],
    options: ReadOptions,
    names_acts: Callable[[str], bool] = lambda _: False,
    sample: Callable[[], Sequence[Column]] = tuple,
) -> Match:
    """By a format's own names, then by the usual names, then by the values that `sample` gives.

    `names_acts` tells of a column called "type" whether it says "retweet", and not "photo" or "positive".
    """
    available = [name for name in names if name != LINE]
    table = _recognise(available)
    columns = _usual_columns(table, available, names_acts)
    chosen = {
        role: None if name in (None, "") else find_column(str(name), available)
        for role, name in (options.columns or {}).items()
    }
    # Naming the column that was found anyway must not cost the format's other columns.
    usual = Match(table, columns).mapping
    changed = {role: name for role, name in chosen.items() if name is None or name != usual.get(role)}
    if changed:
        columns = _usual_columns(table, [n for n in available if n not in changed.values()], names_acts)
        _apply_choices(columns, changed, chosen)
    match = Match(table, columns, dict.fromkeys(chosen, "you chose it"))
    settled = {*chosen, *(["account"] if "user" in chosen else [])}
    if "coordinates" in chosen:
        settled |= {*_PAIR_ROLES}
    if table is not GENERIC:
        settled |= {role for role in ROLES if role not in _MAIN_ROLES or columns[role]}
    if (
        table.finished
        or match.is_declared
        or settled >= {*ROLES}
        or {*match.mapping.values()} >= {*available}
    ):
        return match
    guess = Guess(sample(), columns, settled)
    return Match(table, guess.columns, {**guess.reasons, **match.found_by}, guess.doubts)


def _recognise(available: Sequence[str]) -> FieldTable:
    # Dots count here: user.screen_name and user_screen_name are of different formats.
    names = {name.casefold().replace(" ", "_") for name in available}
    return next(
        table
        for table in TABLES
        if set(table.telltale.casefold().split()) <= (set(available) if table.finished else names)
    )


def _usual_columns(
    table: FieldTable, names: Sequence[str], names_acts: Callable[[str], bool]
) -> dict[str, list[str]]:
    """The format's own columns, and for the roles that it leaves open those with the usual names."""
    free = {column_key(name): name for name in reversed(names)}

    def find(source: FieldTable, role: str) -> list[str]:
        return [free[key] for key in map(column_key, source.columns.get(role, "").split()) if key in free]

    columns = {role: [] if table is GENERIC else find(table, role) for role in ROLES}
    if table.finished:
        return columns
    taken = {name for found in columns.values() for name in found}
    has_pair = any(columns[role] for role in _PAIR_ROLES)
    for role in ROLES:
        is_settled = (role in _PAIR_ROLES and table is not GENERIC) or (role in ("lat", "lon") and has_pair)
        if not columns[role] and not is_settled:
            found = [name for name in find(GENERIC, role) if name not in taken]
            # The API fills its longer text fields only where the plain one is cut, so all three are read.
            layers = [name for name in found if column_key(name) in _API_TEXTS]
            columns[role] = found if role in _GATHERED_ROLES else layers or found[:1]
    if table is GENERIC and columns["lat"] and columns["lon"]:
        columns |= {role: [] for role in _PAIR_ROLES}
    columns["behavior"] = columns["behavior"][:1] or [*filter(names_acts, columns["kind"])][:1]
    return columns


def _apply_choices(
    columns: dict[str, list[str]], changed: Mapping[str, str | None], chosen: Mapping[str, str | None]
) -> None:
    """A chosen column also silences those that would stand in for the usual one."""
    silenced = []
    if "text" in changed:
        silenced += ["original"]
    if "id" in changed:
        silenced += ["url"]
    if "user" in changed and not changed["user"]:
        silenced += ["account"]
    if changed.get("coordinates"):
        silenced += [*POINT_ROLES, *PLACE_ROLES]
    elif changed.keys() & {"lat", "lon", "coordinates"} and not chosen.get("coordinates"):
        silenced += [*_PAIR_ROLES, "box", "box_by_axis"]
    columns |= {role: [] for role in silenced}
    columns |= {role: [name] if name else [] for role, name in changed.items()}


def _question(match: Match, name: str) -> AmbiguousInput:
    """Which of the equally likely columns of the file `name` holds a field, the text before any other."""
    role = min(match.doubts, key=lambda role: role != "text")
    candidates = {column.name: column.examples for column in match.doubts[role][:_CANDIDATES]}
    shown = " ".join(f"Column {column[-60:]!r} has {values[0]!r}." for column, values in candidates.items())
    asked = "user" if role == "account" else role
    mend = "Choose the text column." if asked == "text" else f"Choose the {asked} column, or none."
    message = f"{name}: more than one column may hold {_WHAT[asked]}. {shown} {mend}"
    return AmbiguousInput(message, "columns", asked, candidates, name)


def check_match(match: Match, available: Sequence[str], name: str) -> None:
    if "text" in match.doubts or (match.doubts and match.columns["text"]):
        raise _question(match, name)
    if not match.columns["text"]:
        raise InputError(
            f"{name} has no text column. {list_columns(available)} Choose the one that holds the posts' text."
        )


def list_columns(available: Sequence[str]) -> str:
    available = [name for name in available if name != LINE]
    shown = ", ".join(repr(name[:40]) for name in available[:20]) or "none"
    return f"Its columns are {shown}{f' and {len(available) - 20} more' if len(available) > 20 else ''}."
