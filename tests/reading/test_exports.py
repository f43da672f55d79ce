"""Synthetic rows in the layouts of collecting tools, and what each platform's text says of a post."""

from pathlib import Path

import pandas as pd
import pytest

from stbtm.errors import InputError
from stbtm.reading import read_posts

CASES = Path(__file__).with_name("cases")
TIME, UNIX = "2024-03-14 09:05:00", 1710407100
# Layout → its rows, and the author, behavior and text of each.
LAYOUTS = {
    "4CAT, Telegram": (
        "id,thread_id,chat,author,author_username,body,reply_to,unix_timestamp,author_forwarded_from_name,"
        f"timestamp_forwarded_from\n1,news,news,7,,a,,{UNIX},,\n2,news,news,8,bo,b,1,{UNIX},,\n"
        f"3,news,news,8,bo,c,,{UNIX},Cy,{TIME}",
        ["7 post a", "bo reply b", "bo retweet c"],
    ),
    "4CAT, Reddit": (
        f"thread_id,id,timestamp,body,subject,author,subreddit\nx,x,{TIME},a,T,ann,r\nx,y,{TIME},b,,bo,r",
        ["ann post T\na", "bo reply b"],
    ),
    "Reddit, submissions": (
        f"id,author,created_utc,title,selftext\nx,ann,{UNIX},T,[removed]\ny,[deleted],{UNIX},U,b @home",
        ["ann post T", "- post U\nb @home"],
    ),
    "Reddit, comments": (
        f"id,author,created_utc,body,parent_id,link_id\ny,bo,{UNIX},b,t3_x,t3_x",
        ["bo reply b"],
    ),
    "Telethon": (
        f"id,date,message,sender_id,fwd_from,reply_to\n1,{TIME},a,7,,\n2,{TIME},b,8,{{'date': 1}},\n3,{TIME},c,8,,1",
        ["7 post a", "8 retweet b", "8 reply c"],
    ),
    "CrowdTangle, a group": (
        "Group Name,User Name,Facebook Id,Post Created,Type,Message,Description\n"
        "Harbor,,1,2024-03-14 10:05:00 CET,Status,a,A link\nHarbor,,1,2024-03-14 10:05:00 CET,Status,b,\n"
        "Bakers,bakers_uk,2,2024-03-14 05:05:00 EDT,Photo,c,",
        ["harbor post a", "harbor post b", "bakers_uk post c"],
    ),
    "CrowdTangle, Instagram": (
        "Account,User Name,Post Created,Total Interactions,Description\nAnn K,ann,2024-03-14 18:05:00 KST,3,a",
        ["ann post a"],
    ),
    "Brandwatch": (
        "Query Id,Query Name,Date,Title,Author,Full Text,Thread Entry Type,Engagement Type\n"
        f"1,q,{TIME}.0,a b...,ann,a b c,post,QUOTE\n1,q,{TIME}.0,T,bo,b,post,\n1,q,{TIME}.0,T,cy,c,reply,",
        ["ann retweet a b c", "bo post T\nb", "cy reply c"],
    ),
    "weibo-search": (
        f"id,user_id,用户昵称,微博正文,发布时间,retweet_id\n1,9,云朵,早安,{TIME},\n2,8,小河,同意,{TIME},1",
        ["云朵 post 早安", "小河 retweet 同意"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_export_gives_authors_behaviors_texts_and_times(layout, write):
    content, expected = LAYOUTS[layout]
    posts = read_posts(write(content))
    assert list(posts.user.fillna("-") + " " + posts.behavior.astype(str) + " " + posts.text) == expected
    assert set(posts.time) == {pd.Timestamp(TIME, tz="UTC")}


def test_twint_of_2020_marks_a_reply_by_its_conversation_and_names_its_place(write):
    posts = read_posts(CASES / "twint_2020.csv")
    assert (list(posts.behavior), list(posts.targets)) == (["post", "post"], ["", ""])
    assert posts.place[1] == "Springfield, IL"
    rows = (CASES / "twint_2020.csv").read_text("utf-8")
    rows = rows.replace(",1250000024691357802,", ",1250000012345678901,").replace(
        "Springfield, IL", "Pier 4, 5 Av"
    )
    posts = read_posts(write(rows))
    assert list(posts.behavior) == ["post", "reply"]
    assert posts.lat.isna().all()


def test_4cat_s_bluesky_has_a_post_and_a_reply():
    posts = read_posts(CASES / "4cat_bluesky.csv")
    assert (list(posts.behavior), list(posts.targets)) == (["post", "reply"], ["", "bo.example.com"])
    assert list(posts.user) == ["bo.example.com", "ana.example.com"]


def test_4cat_s_point_locates_a_post_and_the_centre_of_a_box_only_on_request(write):
    path = CASES / "4cat_x_api_v2.csv"
    assert read_posts(path).loc[0, ["lat", "lon"]].tolist() == [40.75, -73.98]
    centres = write(path.read_text("utf-8").replace(", 40", ",40"))
    assert read_posts(centres).lat.isna().all()
    assert read_posts(centres, columns={"coordinates": "long_lat"}, lon_first=True).lat[0] == 40.75


def test_a_title_is_left_out_where_it_is_not_the_post_s_own():
    frame = pd.DataFrame(
        {
            "head": ["Bread", "Bread is…", "Comment", "Bread", "RT @ann: so", None],
            "text": ["is up", "Bread is up", "true", "no", None, "alone"],
            "is_reply": [False, False, False, True, False, False],
        }
    )
    posts = read_posts(frame, columns={"title": "head"})
    assert list(posts.text) == ["Bread\nis up", "Bread is up", "true", "no", "RT @ann: so", "alone"]
    assert posts.behavior[4] == "retweet"


@pytest.mark.parametrize(
    ("text", "behavior", "targets"),
    [
        ("同意//@小河-2:是啊//@Tom的猫:晚点了", "retweet", "小河-2 tom的猫"),
        ("转发微博", "retweet", ""),
        ("回复@云朵:谢谢", "reply", "云朵"),
        ("感谢@面包房，好吃", "mention", "面包房"),
        ("ランチなう@渋谷", "post", ""),
        ("@ann谢谢", "reply", "ann"),
    ],
)
def test_weibo_s_text_tells_behavior_and_targets(text, behavior, targets):
    posts = read_posts(pd.DataFrame({"text": [text]}))
    assert posts.loc[0, ["behavior", "targets"]].tolist() == [behavior, targets]


def read_time(written, **options):
    frame = pd.DataFrame({"text": "hi", "time": [written, TIME, TIME]})
    return read_posts(frame, columns={"time": "time"}, **options).time[0]


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14 06:05:00 BRT",
        "2024-03-14 06:05:00 -03",
        "2024-03-14 09:05:00 +0000 UTC",
        "14.03.2024 12:05:00 UTC+03:00",
        "2024-03-14T10:05:00+01:00[Europe/Paris]",
        "14-Mar-24 09:05",
        "9:05 AM · Mar 14, 2024",
        "Thurs, March 14 2024 9:05 a. m.",
        "14/03/2024T09:05",
        "14 de marzo de 2024 9:05",
        "14. März 2024 um 09:05 Uhr",
        "14 марта 2024 г., 9:05",
        "2024年03月14日09:05",
        "2024. 3. 14. 오전 9:05",
    ],
)
def test_further_spellings_give_the_same_time(written):
    assert read_time(written) == pd.Timestamp(TIME, tz="UTC")


@pytest.mark.parametrize(
    "written", ["March 2024", "Mar 14", "240314", "2024-13-01", "2024-03-14 09:05 +9999"]
)
def test_no_part_of_a_time_is_made_up(written):
    with pytest.warns(UserWarning, match="cannot be read"):
        assert pd.isna(read_time(written))


@pytest.mark.parametrize("written", ["01 02 2024", "01_02_2024", "Mon,01/02/24", "01/02/2024T09:05"])
def test_day_and_month_are_not_guessed_in_any_spelling(written):
    with pytest.raises(InputError, match="day or the month first"):
        read_time(written)


def test_an_abbreviation_of_several_zones_needs_the_zone():
    with pytest.raises(InputError, match=r"CST.*source_timezone="):
        read_time("Thu Mar 14 17:05:00 CST 2024")
    time = read_time("Thu Mar 14 17:05:00 CST 2024", source_timezone="Asia/Shanghai")
    assert time == pd.Timestamp(TIME, tz="UTC")


def test_the_abbreviation_in_another_column_stops_nothing():
    frame = pd.DataFrame({"text": ["hi"], "created_at": TIME, "joined": "Thu Mar 14 17:05:00 CST 2013"})
    assert read_posts(frame).time[0] == pd.Timestamp(TIME, tz="UTC")
