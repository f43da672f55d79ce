"""The personal archive that X lets an account download."""

import html
import re

import msgspec

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, Sibling, Unpack, dig, objects

# The files are scripts that assign one JSON value. They are never run.
ASSIGNMENT = r"\s*window\.YTD\.(?P<part>\w+)\.part\d+\s*="
POST_FILES = r"(tweets?|community[-_]tweet)(-part\d+)?"
_UNKNOWN_OWNER = "archive_owner"


def _entries(script: bytes | None) -> list[Record]:
    try:
        return objects(msgspec.json.decode((script or b"").partition(b"=")[2]))
    except (ValueError, RecursionError):
        return []


def _opening(text: str) -> str:
    """What a long post shares with its cut form, to which the archive links it by no id."""
    return re.sub(r"^(@\w+ )+|https?://\S+|\W", "", html.unescape(text))[:100]


def _unpacker(name: str, sibling: Sibling) -> Unpack:
    accounts = _entries(sibling("account.js"))
    owner = dig(accounts[0], "account", "username") if accounts else _UNKNOWN_OWNER
    notes = [dig(entry, "noteTweet", "core", "text") for entry in _entries(sibling("note-tweet.js"))]
    long_texts = {_opening(text): text for text in notes if isinstance(text, str)}

    def unpack(record: Record) -> list[Record]:
        post = {**(objects(record.get("tweet")) or [record])[0], "archive_owner": owner}
        text = post.get("full_text")
        if long_texts and isinstance(text, str) and "…" in text:
            post["full_text"] = long_texts.get(_opening(text.rpartition("…")[0]), text)
        return [post]

    return unpack


X_ARCHIVE = JsonFormat(
    FieldTable(
        "X archive",
        "archive_owner full_text",
        {
            "id": "id_str",
            "user": "archive_owner",
            "time": "created_at",
            "text": "full_text",
            "reply": "in_reply_to_status_id_str in_reply_to_user_id_str",
            "addressees": "in_reply_to_screen_name",
            "lon_lat": "coordinates.coordinates",
            "lat_lon": "geo.coordinates",
        },
    ),
    signs=("tweet.id_str tweet.full_text",),
    required="full_text",
    extras="lang favorite_count retweet_count",
    unpacker=_unpacker,
)
