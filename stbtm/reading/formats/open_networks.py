"""Bluesky and Mastodon."""

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, dig, objects, under

_DOMAIN_HANDLE = r"[\w-]+(?:\.[\w-]+)+|\w+"
_POST = "app.bsky.feed.post"


def _quoted_uri(record: object) -> str | None:
    """Lists and feeds are embedded in the same way as posts, and are no quotes."""
    embedded = dig(record, "embed", "record")
    uri = dig(embedded, "uri") or dig(embedded, "record", "uri")
    return uri if f"/{_POST}/" in str(uri) else None


def _unpack_view(item: Record) -> list[Record]:
    view = (objects(item.get("post")) or [item])[0]
    post = {**view, "quoted_uri": _quoted_uri(view.get("record")), "parent": dig(item, "reply", "parent")}
    if str(dig(item, "reason", "$type")).endswith("#reasonRepost"):
        # A repost is the reposter's own act, and so needs an id of its own.
        uri = f"{view.get('uri')}#repost-by-{dig(item, 'reason', 'by', 'did')}"
        post |= {"uri": uri, "repost": item["reason"], "reposted": view.get("author"), "parent": None}
    return [post]


BLUESKY = JsonFormat(
    FieldTable(
        "Bluesky",
        "uri author.handle record.text",
        {
            "id": "uri",
            "user": "repost.by.handle author.handle",
            "account": "author.did",
            "time": "repost.indexedAt record.createdAt",
            "text": "record.text",
            "retweet": "reposted.handle quoted_uri",
            "reply": "record.reply.parent.uri",
            "addressees": "reposted.handle embed.record.author.handle embed.record.record.author.handle "
            "parent.author.handle",
        },
        handle=_DOMAIN_HANDLE,
    ),
    signs=("uri author.did record", "post.uri post.record"),
    required="record",
    extras="record.langs[] likeCount repostCount",
    unpacker=lambda name, sibling: _unpack_view,
)


def _unpack_event(event: Record) -> list[Record]:
    commit = event.get("commit")
    collection, record = dig(commit, "collection"), dig(commit, "record")
    if dig(commit, "operation") != "create" or collection not in (_POST, "app.bsky.feed.repost"):
        return []
    uri = f"at://{event.get('did')}/{collection}/{dig(commit, 'rkey')}"
    return [{**event, "uri": uri, "quoted_uri": _quoted_uri(record)}]


JETSTREAM = JsonFormat(
    FieldTable(
        "Bluesky Jetstream",
        "did commit.record.text",
        {
            "id": "uri",
            "user": "did",
            "time": "commit.record.createdAt",
            "text": "commit.record.text",
            "retweet": "commit.record.subject.uri quoted_uri",
            "reply": "commit.record.reply.parent.uri",
        },
        handle=_DOMAIN_HANDLE,
    ),
    signs=("did time_us kind",),
    required="commit",
    extras="commit.record.langs[]",
    unpacker=lambda name, sibling: _unpack_event,
)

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
            "addressees": f"{under('reblog quote.quoted_status', 'account.acct')} mentions[].acct",
        },
        # Other tags go without a space, since they sit inside handles, hashtags and links.
        rewrites=((r"(?i)<br\s*/?>|</(p|li|blockquote|pre|h\d)>", "\n"), (r"<[^>]*>", "")),
        handle=None,
    ),
    signs=("account.acct content",),
    required="account",
    extras="language favourites_count reblogs_count spoiler_text",
)
