"""The JSON of Telegram, Reddit and CrowdTangle. Their tables are among the exports."""

import re
from collections.abc import Iterator

from stbtm.reading.formats.table import HOLDER, FieldTable, JsonFormat, Record, Sibling, Unpack, dig, objects

_PRIVATE_CHATS = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")


def _telegram_unpacker(name: str, sibling: Sibling) -> Unpack:
    first_with_name: dict[str, object] = {}

    def unpack(message: Record) -> Iterator[Record]:
        chat = message.get(HOLDER, {})
        # The export of a whole account has its private chats too. One that was exported by itself is wanted.
        is_private = chat.get("type") in _PRIVATE_CHATS and len(chat["path"]) > 1
        if is_private or message.get("type") != "message":
            return
        text, sender, account = message.get("text"), message.get("from"), message.get("from_id")
        if isinstance(text, list):  # plain pieces, and objects for links, hashtags and bold type
            text = "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in text)
        if isinstance(sender, str) and first_with_name.setdefault(sender.casefold(), account) != account:
            sender = f"{sender} ({account})"  # names are not unique
        yield message | {
            # Each chat numbers its own messages.
            "id": f"{chat['id']}/{message.get('id')}" if "id" in chat else message.get("id"),
            "from": sender,
            "text": text or dig(message, "poll", "question"),
            "is_forwarded": "forwarded_from" in message,  # null if its writer has left
            "chat": chat.get("name"),
        }

    return unpack


TELEGRAM = JsonFormat(
    FieldTable(
        "Telegram export",
        "from_id is_forwarded",
        {
            "id": "id",
            "user": "from",
            "account": "from_id",
            "time": "date_unixtime date",
            "text": "text",
            "retweet": "is_forwarded",
            "reply": "reply_to_message_id",
            "lat": "location_information.latitude",
            "lon": "location_information.longitude",
            "place": "place_name",
        },
    ),
    signs=("type date from from_id text", "type date actor_id text", "type date_unixtime text"),
    required="id",
    extras="chat forwarded_from media_type",
    unpacker=_telegram_unpacker,
)


def _unpack_thing(thing: Record) -> Iterator[Record]:
    """Pushshift has bare records. The API wraps each as {kind, data}, in listings within listings."""
    record = thing["data"] if "kind" in thing and isinstance(thing.get("data"), dict) else thing
    if "body" in record or "selftext" in record or ("title" in record and "subreddit" in record):
        yield record if thing.get("kind") != "t4" else {}  # t4 is a private message
    for inner in objects(record.get("children") or record.get("replies")):
        yield from _unpack_thing(inner)


REDDIT = JsonFormat(
    FieldTable(
        "Reddit",
        "subreddit crosspost_parent_list[].author",
        {
            "id": "id",
            "user": "author",
            "time": "created_utc",
            "title": "title",
            "text": "body selftext",
            "retweet": "crosspost_parent",
            "reply": "parent_id link_id",
            "addressees": "crosspost_parent_list[].author",
        },
        handle=None,
    ),
    signs=(
        *(f"subreddit author created_utc {key}" for key in ("body", "selftext", "title")),
        *("kind data.children", "kind data.subreddit"),
    ),
    required="created_utc",
    extras="score num_comments link_flair_text author_flair_text over_18 domain",
    unpacker=lambda name, sibling: _unpack_thing,
)


def _unpack_crowdtangle(post: Record) -> list[Record]:
    """`title` and `description` are a shared link's, and `caption` is its domain. Instagram has no `message`."""
    about = [post[key] for key in ("title", "description") if isinstance(post.get(key), str)]
    text = post.get("message") or "\n".join(about) or post.get("imageText")
    date = post.get("date") and re.sub(r"^([\d-]+ [\d:]+)$", r"\1Z", str(post["date"]))
    return [{**post, "post_text": text, "date_utc": date}]


CROWDTANGLE = JsonFormat(
    FieldTable(
        "CrowdTangle API",
        "account.name post_text date_utc",
        {
            "id": "platformId id",
            "user": "account.handle account.name",
            "time": "date_utc",
            "text": "post_text",
        },
    ),
    signs=tuple(f"date type account.name {key}" for key in ("platformId", "postUrl", "caption", "message")),
    required="account",
    extras="platform languageCode statistics.actual.likeCount statistics.actual.shareCount",
    unpacker=lambda name, sibling: _unpack_crowdtangle,
)
