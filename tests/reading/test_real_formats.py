import json

import pandas as pd
import pytest

from stbtm.reading import read_posts
from stbtm.reading.ledger import Fate, Ledger

FILES = """twitter_v1/original_format_examples.json twitter_v1_stream/track_streaming_user.json
twitter_v2/payload-v2-geo.json twarc2/streaming_output_with_error.jsonl twarc2_flat/flat.jsonl
twarc_csv/flat.csv twarc_csv/geo.csv x_archive/tweets.js x_archive/archive.zip rtweet_csv/rstats_tweets.csv
snscrape/text-query-tweets.json zeeschuimer/zeeschuimer-export-twitter.com.ndjson
sentiment140/testdata.manual.2009.06.14.csv airline_sentiment/Tweets.csv geojson/twarc_utils.geojson
bluesky_posts/post_views.json bluesky_feed/feed_items.json mastodon/tag_timeline.json"""
HEADERLESS = {"id": "2", "time": "3", "user": "5", "text": "6"}


@pytest.mark.parametrize("name", FILES.split())
def test_a_real_export_gives_its_known_counts(real_data, name):
    folder, ledger = real_data / "formats", Ledger()
    posts = read_posts(folder / name, HEADERLESS if "sentiment140" in name else None, ledger=ledger)
    first, last = (f"{time:%Y-%m-%dT%H:%M:%SZ}" for time in pd.Series(posts.time).agg(["min", "max"]))
    assert {
        "posts": len(posts),
        "users": posts.user.nunique(),
        "with_location": posts.lat.notna().sum() + ledger.counts[Fate.BOX_TOO_LARGE],
        "behaviors": posts.behavior.value_counts().to_dict(),
        "first_time": first,
        "last_time": last,
    } == json.loads((folder / "expected.json").read_text("utf-8"))[name]
