"""Tables that collecting tools export."""

from stbtm.reading.formats.table import FieldTable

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
    FieldTable(
        "twint",
        "tweet username user_rt_id",
        {
            "id": "id",
            "url": "link",
            "text": "tweet",
            "retweet": "retweet quote_url",
            "reply": "reply_to",
            "lat_lon": "place",
        },
        time_from_id=True,
    ),
    # Its long_lat is derived from a box of unknown size, and so locates nothing.
    FieldTable(
        "4CAT",
        "thread_id body unix_timestamp",
        {
            "id": "id",
            "url": "link",
            "user": "author",
            "time": "unix_timestamp timestamp",
            "text": "body",
            "addressees": "retweeted_user quoted_user quote_author replied_user mentions",
        },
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
)
