"""What Twitter's own interfaces return: API v1.1 and v2."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

import msgspec

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, Sibling, Unpack, dig, objects, under

_V1_TEXT = "extended_tweet.full_text full_text text"

V1 = JsonFormat(
    FieldTable(
        "Twitter API v1.1",
        "id_str user.screen_name",
        {
            "id": "id_str id",
            "user": "user.screen_name",
            "account": "user.id_str",
            "time": "created_at",
            "text": _V1_TEXT,
            "original": under("retweeted_status", _V1_TEXT),
            "retweet": "retweeted_status.id_str is_quote_status quoted_status.id_str",
            "reply": "in_reply_to_status_id_str in_reply_to_user_id_str in_reply_to_screen_name",
            "addressees": "retweeted_status.user.screen_name quoted_status.user.screen_name "
            "in_reply_to_screen_name",
            "lon_lat": "coordinates.coordinates",
            "lat_lon": "geo.coordinates",
            "box": "place.bounding_box.coordinates",
            "place": "place.full_name",
        },
    ),
    signs=("id_str user.screen_name", "id_str user.id_str", "delete.status", "limit.track"),
    required="user",
    extras="lang favorite_count retweet_count",
)


def _by(key: str, items: object) -> dict[str, Record]:
    return {str(item.get(key)): item for item in objects(items)}


def _v2_unpacker(name: str, sibling: Sibling) -> Unpack:
    """Gives pages, twarc2's flattened tweets and academictwitteR's bare ones the same shape."""
    file_name, paired = PurePath(name).name, None
    if file_name.startswith("data_"):
        with suppress(ValueError, RecursionError):
            paired = msgspec.json.decode(sibling(file_name.replace("data_", "users_", 1)) or b"{}")

    def index(includes: object) -> list[dict[str, Record]]:
        users, tweets, posts, places = (
            _by("id", dig(includes, kind)) for kind in ("users", "tweets", "posts", "places")
        )
        return [users, tweets | posts, places]

    beside = index(paired)

    def unpack(record: Record) -> Iterator[Record]:
        users, tweets, places = index(record["includes"]) if "includes" in record else beside
        for tweet in objects(record.get("data", record)):
            post = {"author": users.get(str(tweet.get("author_id"))), **tweet}
            post["replied_to_user"] = tweet.get("in_reply_to_user") or users.get(
                str(tweet.get("in_reply_to_user_id"))
            )
            if geo := tweet.get("geo"):
                post["place"] = places.get(str(dig(geo, "place_id")), geo)
            if (reposts := dig(tweet, "public_metrics", "repost_count")) is not None:
                tweet["public_metrics"]["retweet_count"] = reposts
            links = tweet.get("referenced_posts") or tweet.get("referenced_tweets")
            for kind, link in _by("type", links).items() if links else ():
                other = tweets.get(str(link.get("id")), link)
                post[kind] = {"author": users.get(str(other.get("author_id"))), **other}
            yield post

    return unpack


# X now writes "post" for "tweet" in these names, and files of both kinds are about.
_V2_TEXT = "note_post.text note_tweet.text text"
_V2_EXTRAS = "lang public_metrics.like_count public_metrics.retweet_count"
_V2_LINKED = f"id author_id author.username {_V2_TEXT}"
_V2_PLACE = "full_name geo.bbox"
_V2_TWEET = (
    f"{_V2_LINKED} {_V2_EXTRAS} created_at in_reply_to_user_id in_reply_to_user.username geo.place_id "
    f"geo.coordinates {under('geo', _V2_PLACE)} public_metrics.repost_count "
    f"{under('referenced_posts referenced_tweets', f'type {_V2_LINKED}')}"
)

V2 = JsonFormat(
    FieldTable(
        "Twitter API v2",
        "author_id retweeted.id replied_to.id",
        {
            "id": "id",
            "user": "author.username",
            "account": "author_id",
            "time": "created_at",
            "text": _V2_TEXT,
            "original": under("retweeted", _V2_TEXT),
            "retweet": "retweeted.id quoted.id",
            "reply": "replied_to.id in_reply_to_user_id",
            "addressees": "retweeted.author.username quoted.author.username replied_to_user.username",
            "lon_lat": "geo.coordinates.coordinates",
            "box": "place.geo.bbox",
            "place": "place.full_name",
        },
    ),
    signs=(
        *("data includes", "data meta.result_count", "data __twarc", "data.author_id data.text"),
        *("data.edit_history_tweet_ids", "author_id author.username text", "text edit_history_tweet_ids"),
        *("author_id text conversation_id", "author_id text referenced_tweets", "author_id public_metrics"),
        *("data.edit_history_post_ids", "text edit_history_post_ids", "author_id text referenced_posts"),
    ),
    required="text",
    extras=_V2_EXTRAS,
    unpacker=_v2_unpacker,
    raw_paths=f"{_V2_TWEET} {under('data', _V2_TWEET)} {under('includes.posts includes.tweets', _V2_LINKED)} "
    f"{under('includes.users', 'id username')} {under('includes.places', f'id {_V2_PLACE}')}",
)
