"""Every format, in the order in which they are tried."""

from stbtm.reading.formats.exports import EXPORTS
from stbtm.reading.formats.geojson import GEOJSON
from stbtm.reading.formats.open_networks import BLUESKY, JETSTREAM, MASTODON, MASTODON_ARCHIVE
from stbtm.reading.formats.other_platforms import CROWDTANGLE, REDDIT, TELEGRAM
from stbtm.reading.formats.scrapers import APIFY, SNSCRAPE, ZEESCHUIMER
from stbtm.reading.formats.table import FieldTable
from stbtm.reading.formats.twitter_api import V1, V2
from stbtm.reading.formats.x_archive import X_ARCHIVE

POST_COLUMNS = ("id", "user", "time", "text", "behavior", "lat", "lon", "place", "targets", "date_only")
POSTS = FieldTable(
    "stbtm posts", " ".join(POST_COLUMNS[:-1]), {name: name for name in POST_COLUMNS}, finished=True
)

# "location" is absent on purpose: in most exports it is the profile's, not the post's.
GENERIC = FieldTable(
    "",
    "",
    {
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
        "lon_lat": "coordinates.coordinates lon_lat long_lat lng_lat",
        "lat_lon": "lat_lon lat_long lat_lng",
        "coordinates": "coordinates coords tweet_coord tweet_coordinates geo_coordinates",
        "url": "status_url tweet_url permalink",
        "place": "venue venue_name place_full_name place_name place city",
        "retweet": "is_retweet is_repost is_quote is_quote_status is_quote_tweet retweeted_status_id "
        "retweeted_id retweet_id retweet_status_id quoted_status_id quoted_id retweeted_screen_name "
        "retweet_screen_name retweeted_user retweeted_username origin_weibo",
        "reply": "is_reply in_reply_to_status_id in_reply_to_status_id_str in_reply_to_tweet_id "
        "in_reply_to_id in_reply_to_user_id in_reply_to_screen_name in_reply_to_username "
        "reply_to_status_id reply_to_user_id reply_to_screen_name",
        "addressees": "retweeted_status.user.screen_name retweeted_screen_name retweet_screen_name "
        "retweeted_user retweeted_username quoted_status.user.screen_name quoted_screen_name "
        "in_reply_to_screen_name in_reply_to_username reply_to_screen_name mentions_screen_name mentions",
    },
)

JSON_FORMATS = (
    GEOJSON,
    V1,
    X_ARCHIVE,
    ZEESCHUIMER,
    SNSCRAPE,
    APIFY,
    BLUESKY,
    JETSTREAM,
    MASTODON,
    MASTODON_ARCHIVE,
    V2,
    TELEGRAM,
    REDDIT,
    CROWDTANGLE,
)
TABLES = (POSTS, *(known.table for known in JSON_FORMATS), *EXPORTS, GENERIC)
