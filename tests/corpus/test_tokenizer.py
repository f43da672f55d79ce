import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stbtm.corpus.stop_words import find_stop_words
from stbtm.corpus.tokenizer import Tokenizer, tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Big WAVES at #JerseyShore!!", "big waves at #jerseyshore"),
        ("@ann look https://t.co/x1 (www.example.org) pic.twitter.com/abc bit.ly/x", "look"),
        ("mail ann@example.org or @bob.bsky.social", "mail or"),
        ("fish &amp; chips &lt;3 AT&amp;T", "fish chips at&t"),
        ("yes👍🏽👍 ❤️ 🇺🇸 👩‍🚀", "yes 👍 👍 ❤ 🇺🇸 👩‍🚀"),
        ("Obama’s plan, don’t sooooo", "obama plan don't soo"),
        ("2012 at 5pm, 3rd, #1, 5G", "at 5g"),
        ("Café CAFE\u0301 𝐛𝐨𝐥𝐝 İzmir", "café café bold izmir"),
        ("Привет, мир", "привет мир"),
        ("भारत में बारिश", "भारत में बारिश"),
        ("مَطَر غزير", "مطر غزير"),
        ("疫情防控还要继续", "疫情 防控 还要 继续"),
        ("我在微博上点赞", "我 在 微博 上 点赞"),
        ("醫院發燒確診個案", "醫院 發燒 確診 個案"),
        ("5G网络", "5g 网络"),
        ("#地铁延误#今天迟到", "#地铁延误 今天 迟到"),
        ("#A股##武汉加油，中国加油#好#NBA#今天", "#a股 #武汉加油中国加油 好 #nba 今天"),
        ("#東京#カフェ#ランチ #rain#snow", "#東京 #カフェ #ランチ #rain #snow"),
        ("地铁//@小河边的猫:晚点//@Tom猫:公园 @山上_88 早餐", "地铁 晚点 公园 早餐"),
        ("ライブ@渋谷 @annさん地震", "ライブ 渋谷 地震"),
        ("イングランドも頑張れ", "イングランド 頑張る"),
        ("ねこがiPhone15を買った", "ねこ iphone15 買う"),
        ("神奈川県知事選挙", "神奈川 県 知事 選挙"),
        ("東京で地震がありました", "東京 地震"),
        ("อากาศดีมาก", "อากาศ ดี มาก"),
        ("น้ำท่วม", "น้ำ ท่วม"),
    ],
)
def test_words_of_a_text(text, words):
    assert tokenize(text) == words.split()


def test_handles_are_kept_on_request():
    assert tokenize("thanks @NASA!", keep_handles=True) == ["thanks", "@nasa"]


PIECES = [
    "http://a.b/c",
    "@ann",
    "#tag",
    "&amp;",
    "Rain",
    "ooo",
    ":",
    "it's",
    "é",
    "😀",
    "雨天",
    "#",
    "@",
    "//",
    "が",
    "a.co/",
    *" \n\t\xa0!\"(),.?*[]'_1",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=8))
def test_columns_are_tokenized_as_single_texts_are(texts):
    tokenizer = Tokenizer()
    tokens = tokenizer.encode(pa.array(texts, pa.large_string()))
    assert [[tokenizer.words[word] for word in tokens.of(post)] for post in range(len(texts))] == [
        tokenize(text) for text in texts
    ]


def stop_words_of(texts):
    tokenizer = Tokenizer()
    tokens = tokenizer.encode(pa.array(texts))
    words = pd.Index(tokenizer.words)
    return set(words[find_stop_words(tokens, words)])


def test_a_word_is_judged_by_the_language_of_its_posts():
    english, german = "the war and the fire will die down", "die Wahl war nicht knapp und das Wetter"
    assert stop_words_of([english] * 50 + [german] * 5) == {
        "the",
        "and",
        "will",
        "down",
        "nicht",
        "und",
        "das",
    }
    assert {"die", "war"} <= stop_words_of([english] * 5 + [german] * 50)
