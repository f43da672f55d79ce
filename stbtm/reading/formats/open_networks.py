"""Bluesky and Mastodon."""

import re
from collections.abc import Iterator

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, Sibling, Unpack, dig, objects, under

_DOMAIN_HANDLE = r"[\w-]+(?:\.[\w-]+)+|\w+"
_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"
_POST_URI = re.compile(rf"at://([^/]+)/{_POST}/")
_MENTION = re.compile(r"\B@([\w-]+(?:\.[\w-]+)+)")
_SERVER = re.compile(r"https?://([^/]+)")
_PROFILE = re.compile(r"https?://([^/]+)/(?:users/|@)([^/]+)")
_HTML = (
    # The link to a quoted post, for apps that cannot show quotes.
    (r'(?s)<p class="quote-inline">.*?</p>|<span class="quote-inline">.*?</a>', ""),
    (r"(?i)<br\s*/?>|</(p|li|blockquote|pre|h\d)>", "\n"),
    # Other tags go without a space, since they sit inside handles, hashtags and links.
    (r"<[^>]*>", ""),
)


def _part(record: Record, key: str) -> Record:
    return inner if isinstance(inner := record.get(key), dict) else {}


def _either(record: Record, name: str, in_sdk: str) -> object:
    """Bluesky's Python SDK writes `created_at` for `createdAt`, and so on."""
    return record.get(name, record.get(in_sdk))


def _writer(link: object) -> str | None:
    """The DID of the account whose post a link names. Lists and feeds are linked alike, and are no posts."""
    found = _POST_URI.match(str(dig(link, "uri"))) if link else None
    return found[1] if found else None


def _quoted(holder: Record) -> object:
    """What a record or its view embeds, which sits one level down if there are pictures too."""
    embedded = _part(holder, "embed").get("record")
    return embedded and (dig(embedded, "record") or embedded)


def _thread(item: Record) -> Iterator[Record]:
    """The item with the posts above and below it, if it has any."""
    for parent in objects(item.get("parent")):
        yield from _thread(parent)
    yield item
    for key in ("thread", "value", "replies"):
        for inner in objects(item.get(key)):
            yield from _thread(inner)


def _view_unpacker(name: str, sibling: Sibling) -> Unpack:
    handles: dict[str | None, str] = {}  # by DID, since a reply names its parent by no more

    def account(profile: object) -> str | None:
        did, handle = dig(profile, "did"), dig(profile, "handle")
        if not isinstance(handle, str) or handle == "handle.invalid":  # shown for every unconfirmed handle
            return did
        if isinstance(did, str):
            handles[did] = handle
        return handle

    def unpack(record: Record) -> Iterator[Record]:
        for item in _thread(record):
            view = _part(item, "post") or item
            written, author = _part(view, "record"), _part(view, "author")
            if "text" not in written:
                continue
            post = {
                **view,
                "record": {**written, "createdAt": _either(written, "createdAt", "created_at")},
                "author": {**author, "handle": account(author)},
                "likeCount": _either(view, "likeCount", "like_count"),
                "repostCount": _either(view, "repostCount", "repost_count"),
            }
            if by := dig(item, "reason", "by"):
                # A repost is the reposter's own act, and so needs an id of its own.
                post["uri"] = f"{view.get('uri')}#repost-by-{dig(by, 'did')}"
                post["record"]["createdAt"] = _either(item["reason"], "indexedAt", "indexed_at")
                post |= {"author": {"handle": account(by)}, "reposted": account(author)}
            else:
                did = _writer(dig(written, "reply", "parent"))
                post["replied_to"] = account(dig(item, "reply", "parent", "author")) or handles.get(did, did)
            if did := _writer(_quoted(written)):
                post["quoted"] = account(dig(_quoted(view), "author")) or handles.get(did, did)
            yield post

    return unpack


BLUESKY = JsonFormat(
    FieldTable(
        "Bluesky",
        "uri author.handle record.text",
        {
            "id": "uri",
            "user": "author.handle",
            "account": "author.did",
            "time": "record.createdAt",
            "text": "record.text",
            "retweet": "reposted quoted",
            "reply": "record.reply.parent.uri",
            "addressees": "reposted quoted replied_to",
        },
        handle=_DOMAIN_HANDLE,
    ),
    signs=("uri author.did record", "post.uri post.record", "thread.post.record", "thread.value.post.record"),
    required="record",
    extras="record.langs[] likeCount repostCount",
    unpacker=_view_unpacker,
)


def _unpack_event(event: Record) -> list[Record]:
    """The first Jetstream has the change under `commit`; the second has all of the event under `payload`."""
    event = _part(event, "payload") or event
    commit = _part(event, "commit") or event
    collection, record = commit.get("collection"), _part(commit, "record")
    if commit.get("operation") != "create" or collection not in (_POST, _REPOST):
        return []
    record["createdAt"] = _either(record, "createdAt", "created_at")
    event["uri"] = f"at://{event.get('did')}/{collection}/{commit.get('rkey')}"
    event["commit"] = {"record": record}
    event["reposted"] = _writer(record.get("subject") or _quoted(record))
    event["replied_to"] = _writer(_part(record, "reply").get("parent"))
    if "@" in (text := str(record.get("text"))):
        # Authors go by their DIDs here, so a mention's DID serves better than the handle in the text.
        marks = [mark for facet in objects(record.get("facets")) for mark in objects(facet.get("features"))]
        event["mentioned"] = [mark["did"] for mark in marks if "did" in mark] or _MENTION.findall(text)
    return [event]


JETSTREAM = JsonFormat(
    FieldTable(
        "Bluesky Jetstream",
        "did commit.record.text",
        {
            "id": "uri",
            "user": "did",
            "time": "commit.record.createdAt",
            "text": "commit.record.text",
            "retweet": "commit.record.subject.uri reposted",
            "reply": "commit.record.reply.parent.uri",
            "addressees": "reposted replied_to mentioned[]",
        },
        handle=None,
    ),
    signs=("did time_us kind", "payload.did payload.seq", "did operation collection rkey"),
    required="commit",
    extras="commit.record.langs[]",
    unpacker=lambda name, sibling: _unpack_event,
)


def mastodon_address(account: Record) -> object:
    """`name@server`. A server leaves its own name out of `acct`, which would merge the Sams of two servers."""
    acct = account.get("acct")
    server = isinstance(acct, str) and "@" not in acct and _SERVER.match(str(account.get("url")))
    return f"{acct}@{server[1]}" if server else acct


def _unpack_status(status: Record) -> list[Record]:
    if status.get("visibility") == "direct" or not (account := _part(status, "account")):
        return []
    account["acct"], addressed = mastodon_address(account), status.get("mentions")
    if shared := _part(status, "reblog") or _part(status, "quote"):
        original = _part(shared, "quoted_status") or shared
        addressed = [original.get("account"), *objects(addressed)]
    status["addressed"] = addressed and [*map(mastodon_address, objects(addressed))]
    return [status]


MASTODON = JsonFormat(
    FieldTable(
        "Mastodon",
        "account.acct content",
        {
            "id": "uri id",
            "user": "account.acct",
            "time": "created_at",
            "text": "content",
            "original": "reblog.content",
            "retweet": "reblog.id quote.state quote.id",
            "reply": "in_reply_to_id",
            "addressees": "addressed[]",
        },
        rewrites=_HTML,
        handle=None,
    ),
    signs=("account.acct content",),
    required="account",
    extras="language favourites_count reblogs_count spoiler_text",
    unpacker=lambda name, sibling: _unpack_status,
    raw_paths="visibility "
    + under("account reblog.account quote.account quote.quoted_status.account mentions", "acct url"),
)


def _address_in(link: object) -> str | None:
    found = _PROFILE.match(str(link))
    return f"{found[2]}@{found[1]}" if found else None


def _unpack_activity(activity: Record) -> list[Record]:
    """A direct message is addressed neither to the public nor to the followers."""
    if not re.search(r"(#Public|/followers)'", f"{activity.get('to')} {activity.get('cc')}"):
        return []
    mentions = [
        tag.get("href") for tag in objects(dig(activity, "object", "tag")) if tag.get("type") == "Mention"
    ]
    is_boost = activity.get("type") == "Announce"  # of which the archive has only the link
    shared = activity.get("object") if is_boost else dig(activity, "object", "quote")
    address = _address_in(activity.get("actor"))
    return [
        {
            **activity,
            "address": address,
            "shared": shared,
            "addressed": [*map(_address_in, [shared, *mentions])],
        }
    ]


MASTODON_ARCHIVE = JsonFormat(
    FieldTable(
        "Mastodon archive",
        "actor object.content addressed[]",
        {
            "id": "object.id id",
            "user": "address actor",
            "time": "published",
            "text": "object.content",
            "retweet": "shared",
            "reply": "object.inReplyTo",
            "addressees": "addressed[]",
        },
        rewrites=_HTML,
        handle=None,
    ),
    signs=("type actor published to object",),
    required="actor",
    extras="object.summary",
    unpacker=lambda name, sibling: _unpack_activity,
)
