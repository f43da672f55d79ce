"""What tools that read Twitter's web pages write."""

from collections.abc import Iterator
from typing import Any

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, dig, objects, under

SNSCRAPE = JsonFormat(
    FieldTable(
        "snscrape",
        "user.username retweetedTweet.id",
        {
            "id": "id",
            "user": "user.username",
            "time": "date",
            "text": "rawContent content",
            "original": "retweetedTweet.rawContent retweetedTweet.content",
            "retweet": "retweetedTweet.id quotedTweet.id",
            "reply": "inReplyToTweetId inReplyToUser.username",
            "addressees": "retweetedTweet.user.username quotedTweet.user.username inReplyToUser.username",
            "lat": "coordinates.latitude",
            "lon": "coordinates.longitude",
            "corner_of": "place.type",
            "place": "place.fullName",
        },
    ),
    signs=("user.username renderedContent", "user.username rawContent"),
    required="user",
    extras="lang likeCount retweetCount",
)


def _result(value: Any) -> Any:
    """A tweet with restricted replies sits one level down."""
    return dig(value, "tweet") or value


def _unpack_capture(record: Record) -> Iterator[Record]:
    for tweet in objects(_result(record.get("data", record))):
        retweeted = _result(dig(tweet, "legacy", "retweeted_status_result", "result"))
        quoted = _result(dig(tweet, "quoted_status_result", "result"))
        yield {**tweet, "retweeted": retweeted, "quoted": quoted}


_TEXT = "note_tweet.note_tweet_results.result.text legacy.full_text"
_HANDLE = under("core.user_results.result", "core.screen_name legacy.screen_name")

ZEESCHUIMER = JsonFormat(
    FieldTable(
        "Zeeschuimer",
        "rest_id legacy.full_text",
        {
            "id": "rest_id",
            "user": _HANDLE,
            "account": "legacy.user_id_str",
            "time": "legacy.created_at",
            "text": _TEXT,
            "original": under("retweeted", _TEXT),
            "retweet": "retweeted.rest_id quoted.rest_id legacy.is_quote_status",
            "reply": "legacy.in_reply_to_status_id_str legacy.in_reply_to_screen_name",
            "addressees": f"{under('retweeted quoted', _HANDLE)} legacy.in_reply_to_screen_name",
            "lon_lat": "legacy.coordinates.coordinates",
            "box": "legacy.place.bounding_box.coordinates",
            "place": "legacy.place.full_name",
        },
    ),
    signs=("data.rest_id", "data.tweet.rest_id", "rest_id legacy"),
    required="legacy",
    extras="legacy.lang legacy.favorite_count legacy.retweet_count promoted",
    unpacker=lambda name, sibling: _unpack_capture,
)


def _unpack_apify(record: Record) -> list[Record]:
    texts = [text for text in (record.get("fullText"), record.get("text")) if isinstance(text, str)]
    return [{**record, "text": max(texts, key=len, default=None)}]


APIFY = JsonFormat(
    FieldTable(
        "Apify Tweet Scraper",
        "twitterUrl author.userName",
        {
            "id": "id",
            "user": "author.userName",
            "time": "createdAt",
            "text": "text",
            "original": "retweet.fullText retweet.text",
            "retweet": "isRetweet isQuote quoteId",
            "reply": "isReply inReplyToId",
            "addressees": "retweet.author.userName quote.author.userName inReplyToUsername",
            "box": "place.bounding_box.coordinates",
            "place": "place.full_name",
        },
    ),
    signs=("twitterUrl author.userName",),
    required="author",
    extras="lang likeCount retweetCount",
    unpacker=lambda name, sibling: _unpack_apify,
)
