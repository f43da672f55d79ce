"""Field tables: which columns of a format hold which part of a post."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading.behavior import names_behaviors
from stbtm.reading.options import FIELDS, ReadOptions

POST_COLUMNS = (*FIELDS, "targets")


@dataclass(frozen=True)
class FieldTable:
    """
    telltale: columns that a source must all have to be of this format.
    columns: role → space-separated column names, best first. Beside FIELDS, the roles are `account` (stands
        in for a missing handle), `date` (for a time column that holds only the clock), `kind` (the behavior,
        if its values say so), `retweet` and `reply` (markers), `addressees` (handles) and `targets`.
    finished: the rows are posts already, so their text and their extra columns stay as they are.
    """

    telltale: tuple[str, ...]
    columns: Mapping[str, str]
    finished: bool = False


POSTS = FieldTable(POST_COLUMNS, {name: name for name in POST_COLUMNS}, finished=True)

# "location" is absent on purpose: in most exports it is the profile's, not the post's.
GENERIC = FieldTable(
    telltale=(),
    columns={
        "id": "id_str tweet_id status_id post_id message_id id",
        "user": "screen_name user_screen_name author_username author_handle handle user_handle from_user "
        "from_user_name user_username username user author author_name account",
        "account": "user_id_str user_id author_id account_id from_user_id uid",
        "time": "created_at timestamp_utc created_utc unix_timestamp tweet_created tweet_created_at "
        "timestamp datetime posted_at published_at created created_time time_utc date_utc tweet_time "
        "post_time time tweet_date post_date date",
        "date": "tweet_date post_date date day",
        "text": "extended_tweet.full_text full_text text tweet_text post_text raw_content tweet_content "
        "content tweet body message status_text original_tweet tweets post caption comment",
        "behavior": "behavior behaviour",
        "kind": "tweet_type post_type interaction_type interaction action type kind",
        "lat": "lat latitude geo_lat geo_latitude coordinates_latitude tweet_lat",
        "lon": "lon lng long longitude geo_lon geo_lng geo_long geo_longitude coordinates_longitude "
        "tweet_lon",
        "place": "venue venue_name place_full_name place_name place city",
        "retweet": "is_retweet is_repost is_quote is_quote_status is_quote_tweet retweeted_status_id "
        "retweeted_id retweet_id retweet_status_id quoted_status_id quoted_id retweeted_screen_name "
        "retweet_screen_name retweeted_user retweeted_username",
        "reply": "is_reply in_reply_to_status_id in_reply_to_status_id_str in_reply_to_tweet_id "
        "in_reply_to_id in_reply_to_user_id in_reply_to_screen_name in_reply_to_username "
        "reply_to_status_id reply_to_user_id reply_to_screen_name",
        "addressees": "retweeted_status.user.screen_name retweeted_screen_name retweet_screen_name "
        "retweeted_user retweeted_username quoted_status.user.screen_name quoted_screen_name "
        "in_reply_to_screen_name in_reply_to_username reply_to_screen_name mentions_screen_name mentions",
    },
)

TABLES = (POSTS, GENERIC)
_API_TEXTS = ("extendedtweetfulltext", "fulltext", "text")


@dataclass(frozen=True)
class Match:
    """A field table applied to one source: role → the columns found, best first."""

    table: FieldTable
    columns: Mapping[str, list[str]]

    @property
    def mapping(self) -> dict[str, str]:
        """The column behind each field."""
        found = {**self.columns, "user": self.columns["user"] or self.columns["account"]}
        return {field: found[field][0] for field in FIELDS if found[field]}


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
    return next((column for column in available if column_key(column) == column_key(name)), None)


def match_fields(records: pa.RecordBatch, options: ReadOptions) -> Match:
    available = records.schema.names
    table = next(table for table in TABLES if set(table.telltale) <= set(available))
    chosen = {
        field: None if name in (None, "") else find_column(str(name), available)
        for field, name in (options.columns or {}).items()
    }
    free = {column_key(name): name for name in reversed(available) if name not in chosen.values()}
    columns: dict[str, list[str]] = {role: [] for role in (*GENERIC.columns, "targets")}
    for role, names in table.columns.items():
        columns[role] = [free[key] for key in map(column_key, names.split()) if key in free]
    # A column called "type" may as well say "photo" or "positive".
    columns["behavior"] += [name for name in columns["kind"] if names_behaviors(records[name])]
    for field, column in chosen.items():
        columns[field] = [column] if column else []
    # The API fills its longer text fields only where the plain one is cut, so there all three are read.
    texts = columns["text"]
    columns["text"] = [name for name in texts if column_key(name) in _API_TEXTS] or texts[:1]
    if "user" in chosen and not chosen["user"]:
        columns["account"] = []
    return Match(table, columns)


def check_match(match: Match, available: Sequence[str], options: ReadOptions, name: str) -> None:
    for field, column in (options.columns or {}).items():
        if column and not match.columns[field]:
            raise InputError(f"{name} has no column {column!r} for the {field}. {list_columns(available)}")
    if not match.columns["text"]:
        raise InputError(
            f"{name} has no text column. {list_columns(available)} "
            "Choose the one that holds the posts' text, with columns={'text': ...}."
        )


def list_columns(available: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in available[:20]) or "none"
    return f"Its columns are {shown}{f' and {len(available) - 20} more' if len(available) > 20 else ''}."
