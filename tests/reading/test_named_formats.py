import copy
import json
import random

import pandas as pd
import pytest

from stbtm.errors import InputError
from stbtm.reading import read_posts
from stbtm.reading.ledger import Fate, Ledger

ID, TIME, CLASSIC = "1382860305341030411", "2021-04-16T00:56:03Z", "Fri Apr 16 00:56:03 +0000 2021"
CUT, WHOLE = "RT @Bob: salt &amp; pe…", "salt &amp; pepper"
BOX = {"coordinates": [[[9.9, 49.9], [9.9, 50.1], [10.1, 50.1], [10.1, 49.9]]]}
V1 = {"id_str": ID, "created_at": CLASSIC, "text": CUT, "user": {"screen_name": "Ann", "location": "Rome"}}
V2 = {"id": ID, "author_id": "1", "created_at": TIME, "text": CUT}
V2_LINK = {"type": "retweeted", "id": "7"}
VIEW = {"uri": "at://b/1", "author": {"did": "b", "handle": "bob"}, "record": {"text": "salt & pepper"}}

# Each is Ann's retweet of Bob's "salt & pepper", sent from 50° N, 10° E where the format can say so.
RETWEETS = {
    "Twitter API v1.1": {
        **V1,
        "retweeted_status": {"text": "salt…", "extended_tweet": {"full_text": WHOLE}},
        "place": {"bounding_box": BOX},
    },
    "Twitter API v2": {
        "data": [{**V2, "referenced_tweets": [V2_LINK], "geo": {"place_id": "p"}}],
        "includes": {
            "users": [{"id": "1", "username": "Ann"}],
            "tweets": [{"id": "7", "text": "salt…", "note_tweet": {"text": WHOLE}}],
            "places": [{"id": "p", "geo": {"bbox": [9.9, 49.9, 10.1, 50.1]}}],
        },
    },
    "Twitter API v2, flattened": {
        **V2,
        "author": {"username": "Ann"},
        "referenced_tweets": [{**V2_LINK, "text": WHOLE}],
        "geo": {"coordinates": {"coordinates": [10, 50]}},
    },
    "snscrape": {
        **{"id": int(ID), "date": TIME, "rawContent": CUT, "user": {"username": "Ann"}},
        "retweetedTweet": {"id": 7, "rawContent": WHOLE},
        "coordinates": {"longitude": 10, "latitude": 50},
    },
    "Zeeschuimer": {
        "data": {
            "rest_id": ID,
            "core": {"user_results": {"result": {"legacy": {"screen_name": "Ann"}}}},
            "legacy": {
                **{"created_at": CLASSIC, "full_text": CUT, "place": {"bounding_box": BOX}},
                "retweeted_status_result": {"result": {"tweet": {"legacy": {"full_text": WHOLE}}}},
            },
        }
    },
    "Apify Tweet Scraper": {
        **{"id": ID, "twitterUrl": "", "author": {"userName": "Ann"}, "createdAt": CLASSIC, "text": CUT},
        **{"retweet": {"text": WHOLE}, "place": {"bounding_box": BOX}},
    },
    "GeoJSON": {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [10, 50, 300]},
        "properties": {"user": "Ann", "time": TIME, "text": WHOLE, "retweeted_user": "bob"},
    },
    "Bluesky": {
        "post": VIEW,
        "reason": {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"handle": "ann"}, "indexedAt": TIME},
    },
    "Mastodon": {
        **{"uri": "u", "created_at": TIME, "content": "", "account": {"acct": "Ann"}},
        "reblog": {"id": "7", "account": {"acct": "bob"}, "content": "<p>salt &amp; <b>pep</b>per</p>"},
    },
}
# Each is Ann's post from 50° N, 10° E.
EXPORTS = {
    "Hydrator": f'coordinates,created_at,id,text,tweet_url,user_screen_name\n"10,50",{CLASSIC},1.38286E+18,hi,'
    f"https://twitter.com/ann/status/{ID},Ann",
    "rtweet": f"status_id,created_at,screen_name,text,coords_coords,bbox_coords\nx{ID},{TIME},Ann,hi,NA NA,"
    "9.9 10.1 10.1 9.9 49.9 49.9 50.1 50.1",
    "twint": f"id,created_at,username,tweet,place,user_rt_id,reply_to\n{ID},2021-04-16 02:56:03 CET,ann,hi,"
    "\"{'type': 'Point', 'coordinates': [50, 10]}\",,[]",
    "DMI-TCAT": f"id,time,from_user_name,text,filter_level,location,lat,lng\n{ID},1618534563,Ann,hi,low,Rome,50,10",
    "twitwi": f"id,timestamp_utc,user_screen_name,text,lat,lng\n{ID},1618534563.0,Ann,hi,50,10",
    "TAGS": "id_str,from_user,text,created_at,time,geo_coordinates,entities_str\n"
    f'{ID},Ann,hi,{CLASSIC},16/04/2021 01:56:03,"loc: 50,10",',
    "twarc-csv": "id,referenced_tweets.retweeted.id,created_at,text,author.username,geo.geo.bbox\n"
    f'{ID},,{TIME},hi\\n,Ann,"[9.9, 49.9, 10.1, 50.1]"',
    "NodeXL": f"Vertex 1,Vertex 2,Tweet,Imported ID,Latitude,Longitude\nann,ann,hi,{ID},50,10",
    "4CAT": f"id,thread_id,unix_timestamp,body,author,is_retweet,lat,lon\n{ID},{ID},1618534563,hi,Ann,no,50,10",
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.txt", **options):
        ledger = Ledger()
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text, "utf-8")
        return read_posts(tmp_path / name, ledger=ledger, **options), ledger

    return read


@pytest.mark.parametrize("name", RETWEETS)
def test_a_retweet_has_the_whole_text_and_the_retweeters_name_time_and_place(read, name):
    posts, ledger = read([RETWEETS[name]])
    [post] = posts.itertuples()
    assert (post.user, post.text, post.behavior, post.targets) == ("ann", "salt & pepper", "retweet", "bob")
    assert post.time == pd.Timestamp(TIME)
    assert name in ("Bluesky", "Mastodon") or (post.lat, post.lon) == pytest.approx((50, 10))
    assert name.partition(",")[0] in next(iter(ledger.formats))


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_mapping(read, name):
    posts, ledger = read(EXPORTS[name])
    [post] = posts.itertuples()
    assert (post.id, post.user, post.text, post.behavior) == (ID, "ann", "hi", "post")
    assert post.time.floor("s") == pd.Timestamp(TIME)
    assert (post.lat, post.lon) == pytest.approx((50, 10))
    assert name in next(iter(ledger.formats))


@pytest.mark.parametrize("name", RETWEETS)
def test_a_value_of_the_wrong_type_spares_the_other_posts(read, name):
    chance, records = random.Random(0), [RETWEETS[name]]
    for _ in range(150):
        records.append(node := copy.deepcopy(RETWEETS[name]))
        while isinstance(node[key := chance.choice(list(node))], dict) and chance.random() < 0.6:
            node = node[key]
        node[key] = chance.choice([None, 1e300, 2**70, True, "x", [], {}, [[1], {}], [{"id": {}}], "\ud83d"])
    assert read(records)[0].text[0] == "salt & pepper"


def test_stream_notices_and_private_messages_are_no_posts(read):
    posts, ledger = read([{"limit": {"track": 3}}, V1, {"direct_message": {"text": "secret"}}])
    assert list(posts.id) == [ID]
    assert [example.line for example in ledger.examples[Fate.NOTICE]] == [1, 3]


def test_only_a_point_or_a_small_box_locates_a_post(read):
    country = {"full_name": "Italy", "bounding_box": {"coordinates": [[[6, 36], [18, 47]]]}}
    places = [{}, {"place": country}, {"place": country, "geo": {"coordinates": [42, 12]}}]
    places.append({"coordinates": {"coordinates": [0, 0]}})
    posts, ledger = read([{**V1, "id_str": str(n), **place} for n, place in enumerate(places)])
    assert list(posts.lat.fillna(-1)) == [-1, -1, 42, -1]
    assert [(e.line, e.text) for e in ledger.examples[Fate.BOX_TOO_LARGE]] == [(2, "Italy")]


def test_a_key_of_ones_own_in_a_named_format_can_be_kept(read):
    assert list(read([{**V1, "label": "spam"}], keep=["label"])[0].label) == ["spam"]


def test_an_archive_takes_its_owner_and_long_posts_from_the_files_beside_it(read, tmp_path):
    long = "word " * 80 + "end"
    (tmp_path / "account.js").write_text('window.YTD.account.part0 = [{"account": {"username": "Ann"}}]')
    (tmp_path / "note-tweet.js").write_text("x = " + json.dumps([{"noteTweet": {"core": {"text": long}}}]))
    tweets = [{"tweet": {"id_str": ID, "full_text": long[:270] + "… https://t.co/a"}}]
    posts, _ = read("window.YTD.tweets.part0 = " + json.dumps(tweets, indent=1), "tweets.js")
    assert posts.loc[0, ["user", "text"]].tolist() == ["ann", long]


def test_an_archives_messages_are_refused(read):
    with pytest.raises(InputError, match=r"tweets\.js"):
        read('window.YTD.direct_messages.part0 = [{"text": "secret"}]')


def test_academictwitter_takes_handles_from_the_paired_file(read, tmp_path):
    (tmp_path / "users_5.json").write_text('{"users": [{"id": "1", "username": "Ann"}]}')
    assert list(read(json.dumps([{**V2, "conversation_id": ID, "geo": {}}]), "data_5.json")[0].user) == [
        "ann"
    ]


def test_jetstream_keeps_posts_and_counts_likes_as_notices(read):
    commit = {"operation": "create", "rkey": "r", "record": {"text": "hi @bob.example.fr."}}
    event = {"did": "did:plc:a", "time_us": 1, "kind": "commit"}
    kinds = ("app.bsky.feed.like", "app.bsky.feed.post")
    posts, ledger = read([{**event, "commit": {**commit, "collection": kind}} for kind in kinds])
    assert posts[["user", "targets"]].to_numpy().tolist() == [["did:plc:a", "bob.example.fr"]]
    assert ledger.counts[Fate.NOTICE] == 1


def test_mastodon_markup_parts_paragraphs_but_not_handles(read):
    content = '<p><a href="x">@<span>bob</span></a> one<br />two</p><p>&lt;b&gt; it&#39;s</p>'
    posts, _ = read(
        [{"account": {"acct": "ann"}, "content": content, "mentions": [{"acct": "bob@a.example"}]}]
    )
    assert posts.loc[0, ["text", "targets"]].tolist() == ["@bob one\ntwo\n<b> it's", "bob@a.example"]


@pytest.mark.parametrize("cell", ["[40.5, -105.5]", "-105.5 40.5", "40,5; -105,5"])
def test_a_longitude_past_90_proves_the_order_of_a_pair(read, cell):
    assert read(f'text,coordinates\nhi,"{cell}"')[0].loc[0, ["lat", "lon"]].tolist() == [40.5, -105.5]


def test_an_unproven_order_is_asked_for(read):
    table = 'text,where\nhi,"10,50"'
    with pytest.raises(InputError, match="lon_first="):
        read(table, columns={"coordinates": "where"})
    assert read(table, columns={"coordinates": "where"}, lon_first=True)[0].lat[0] == 50
    assert read(table, columns={"coordinates": "where"}, lon_first=False)[0].lat[0] == 10


def test_unreadable_coordinates_are_counted_and_the_post_is_kept(read):
    posts, ledger = read("text,lat,lon\na,north,2\nb,999,2\nc,1,2\nd,3,4\ne,5,6")
    assert list(posts.lat.fillna(-1)) == [-1, -1, 1, 3, 5]
    assert [example.text for example in ledger.examples[Fate.UNREADABLE_PLACE]] == ["north, 2", "999, 2"]
