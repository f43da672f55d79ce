"""Tables that collecting tools export."""

from stbtm.reading.behavior import WEIBO_HANDLE
from stbtm.reading.formats.table import FieldTable

_FOURCAT = {
    "id": "id",
    "user": "author",
    "time": "unix_timestamp timestamp",
    "title": "subject",
    "text": "body",
}
_CROWDTANGLE = {
    "id": "url",
    "user": "user_name page_name group_name name account",
    "account": "facebook_id",
    "time": "post_created created",
}
_REDDIT = {"id": "id comment_id", "user": "author", "time": "created_utc", "reply": "parent_id"}
_WEIBO = {"id": "id 微博id", "user": "用户昵称", "account": "user_id 用户id"}

EXPORTS = (
    FieldTable(
        "twarc-csv",
        "author.username referenced_tweets.retweeted.id",
        {
            "id": "id",
            "user": "author.username",
            "time": "created_at",
            "retweet": "referenced_tweets.retweeted.id referenced_tweets.quoted.id",
            "reply": "referenced_tweets.replied_to.id in_reply_to_user_id",
            "addressees": "retweeted_username quoted_username in_reply_to_username",
            "lon_lat": "geo.coordinates.coordinates",
            "box": "geo.geo.bbox",
            "place": "geo.full_name",
        },
        rewrites=((r"\\n", "\n"),),
    ),
    FieldTable(
        "Hydrator",
        "coordinates tweet_url user_screen_name",
        {
            "id": "id",
            "url": "tweet_url",
            "user": "user_screen_name",
            "retweet": "retweet_id reweet_id retweet_screen_name quote_id",  # "reweet" in older versions
            "lon_lat": "coordinates",
        },
    ),
    FieldTable(
        "rtweet",
        "status_id screen_name coords_coords",
        {
            "id": "status_id",
            "url": "status_url",
            "original": "retweet_text",
            "retweet": "is_retweet is_quote",
            "lon_lat": "coords_coords",
            "lat_lon": "geo_coords",
            "box_by_axis": "bbox_coords",
        },
        id_prefix="x",
    ),
    # Until late 2020 its reply_to listed the author and all mentions, each with a username.
    FieldTable(
        "twint",
        "tweet username user_rt_id",
        {
            "id": "id",
            "url": "link",
            "text": "tweet",
            "retweet": "retweet quote_url",
            "reply": "reply_to",
            "thread": "conversation_id",
            "lat_lon": "place",
            "place": "place",
        },
        time_from_id=True,
        only={"reply": "screen_name", "lat_lon": r"^\{", "place": r"^[^{]"},
    ),
    FieldTable(
        "4CAT",
        "thread_id body replied_to_post",  # from Bluesky
        {
            **_FOURCAT,
            "time": "created_at",
            "retweet": "quoted_post",
            "reply": "replied_to_post",
            "addressees": "quoted_user replied_to_user mentions",
        },
    ),
    FieldTable(
        "4CAT",
        "thread_id body author_forwarded_from_name",  # from Telegram
        {
            **_FOURCAT,
            "user": "author_username",
            "account": "author chat",
            "retweet": "timestamp_forwarded_from",
            "reply": "reply_to",
            "addressees": "author_forwarded_from_username",
        },
    ),
    FieldTable("4CAT", "thread_id body subreddit", {**_FOURCAT, "thread": "thread_id"}, handle=None),
    # From X's API, long_lat is the post's own point and has a space. From Zeeschuimer it has none, and is the
    # centre of a box of unknown size.
    FieldTable(
        "4CAT",
        "thread_id body unix_timestamp",
        {
            **_FOURCAT,
            "url": "link",
            "addressees": "retweeted_user quoted_user quote_author replied_user mentions",
            "lon_lat": "long_lat",
        },
        only={"lon_lat": ", "},
    ),
    FieldTable(
        "DMI-TCAT",
        "from_user_name filter_level",
        {
            "id": "id",
            "user": "from_user_name",
            "time": "time created_at",
            "reply": "in_reply_to_status_id to_user_name",
            "addressees": "to_user_name",
        },
    ),
    FieldTable(
        "twitwi",
        "timestamp_utc user_screen_name",
        {
            "id": "id",
            "url": "url",
            "time": "timestamp_utc",
            "reply": "to_tweetid to_username",
            "addressees": "retweeted_user quoted_user to_username mentioned_names",
            "box": "place_coordinates",
        },
    ),
    FieldTable(
        "TAGS",
        "from_user entities_str",
        {"id": "id_str", "url": "status_url", "time": "created_at", "lat_lon": "geo_coordinates"},
    ),
    FieldTable(
        "NodeXL",
        "vertex_1 vertex_2 tweet",
        {
            "id": "imported_id",
            "url": "twitter_page_for_tweet",
            "user": "vertex_1",
            "time": "tweet_date_utc",
            "text": "tweet",
            "retweet": "retweet_id quoted_status_id",
            "reply": "in_reply_to_tweet_id",
        },
        time_from_id=True,
    ),
    FieldTable(
        "Airline sentiment", "airline_sentiment tweet_coord", {"user": "name", "lat_lon": "tweet_coord"}
    ),
    FieldTable(
        "Brandwatch",
        "query_id query_name",
        {
            "id": "resource_id",
            "url": "url",
            "user": "author",
            "time": "date",
            "title": "title",
            "text": "full_text snippet",
            "retweet": "thread_entry_type engagement_type twitter_retweet_of x_repost_of",
            "reply": "thread_entry_type engagement_type twitter_reply_to x_reply_to",
            "addressees": "mentioned_authors",
        },
        only={"retweet": "(?i)^(share|retweet|repost|quote|http)", "reply": "(?i)^(reply|comment|http)"},
    ),
    # On Facebook the description is a link's. On Instagram it is the post's text.
    FieldTable("CrowdTangle", "user_name message post_created", {**_CROWDTANGLE, "text": "message"}),
    FieldTable("CrowdTangle", "user_name message link_text", {**_CROWDTANGLE, "text": "message"}),
    FieldTable(
        "CrowdTangle", "user_name description total_interactions", {**_CROWDTANGLE, "text": "description"}
    ),
    FieldTable(
        "Reddit", "title selftext", {**_REDDIT, "title": "title", "text": "selftext body"}, handle=None
    ),
    FieldTable("Reddit", "body parent_id link_id", {**_REDDIT, "text": "body"}, handle=None),
    FieldTable(
        "Telegram (Telethon)",
        "message fwd_from",
        {
            "id": "id",
            "account": "sender_id from_id peer_id",
            "time": "date",
            "text": "message",
            "retweet": "fwd_from",
            "reply": "reply_to reply_to_msg_id",
        },
    ),
    FieldTable(
        "Weibo",
        "微博正文 发布时间",  # weibo-search and weiboSpider
        {
            **_WEIBO,
            "time": "发布时间",
            "text": "微博正文",
            "retweet": "retweet_id",
            "addressees": "艾特用户",
            "place": "发布位置",
        },
        handle=WEIBO_HANDLE,
        only={"place": "[^无]"},  # "none"
    ),
    FieldTable(
        "Weibo",
        "bid 正文",  # weibo-crawler
        {
            **_WEIBO,
            "time": "完整日期 日期",
            "text": "正文",
            "retweet": "源微博id",
            "addressees": "源用户昵称",
            "place": "位置",
        },
        handle=WEIBO_HANDLE,
    ),
)
