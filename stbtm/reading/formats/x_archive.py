"""The personal archive that X lets an account download."""

import html
import re

import msgspec

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, Sibling, Unpack, dig, objects

# The files are scripts that assign one JSON value. They are never run.
ASSIGNMENT = r"\s*window\.YTD\.(?P<part>\w+)\.part\d+\s*="
POST_FILES = r"(tweets?|community[-_]tweet)(-part\d+)?"
# Of two archives' files in one folder, the second's are numbered: "tweets (1).js", or "1 tweets.js" as an upload.
POSTS_NAME = rf"(?P<before>(?:\d+ )?){POST_FILES}(?P<after>(?: \d+| ?[(_]\d\d?[)_])?)\.js(?:\.gz)?"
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
    named = re.fullmatch(POSTS_NAME, name.rpartition("/")[2])
    before, after = named.group("before", "after") if named else ("", "")
    accounts, long_posts = (
        _entries(sibling(f"{before}{part}{after}.js")) for part in ("account", "note-tweet")
    )
    unknown = _UNKNOWN_OWNER + re.sub(r"\D", "", before + after)
    owner = dig(accounts[0], "account", "username") if accounts else unknown
    notes = [dig(entry, "noteTweet", "core", "text") for entry in long_posts]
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
