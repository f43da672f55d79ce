import json

import pytest

from stbtm.reading import Fate, Ledger, read_posts

TEXTS = {
    "gbk": "今天地铁又晚点了，大家都在站台上等",
    "big5": "今天地鐵又晚點了，大家都在站台上等",
    "cp932": "今日も電車が遅れました",
    "cp949": "오늘 지하철이 또 늦었어요 다들 기다리고 있어요",
    "cp1250": "Vlak má zase zpoždění, přijedu později",
    "cp1251": "Поезд снова опоздал сегодня утром",
    "cp1252": "Schöne Grüße aus Köln",
    "cp1254": "Tren yine geç kaldı, şimdi bekliyoruz değil mi",
    "cp1256": "تأخر القطار مرة أخرى هذا الصباح",
    "utf-16": "The train is late 😳",
    "utf-16-be": "The train is late",
}


def table(texts):
    return "id,text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts))


def json_lines(texts):
    return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)


@pytest.mark.parametrize("layout", [table, json_lines])
@pytest.mark.parametrize("encoding", TEXTS)
def test_the_encoding_is_found(write, encoding, layout):
    texts = [TEXTS[encoding]] * 5
    assert list(read_posts(write(layout(texts).encode(encoding))).text) == texts


def test_the_encoding_is_found_below_a_long_start_of_plain_ascii(write):
    content = table(["plain words"] * 30_000 + ["Un café à côté de la gare"]).encode("cp1252")
    posts = read_posts(write(content), ledger=(ledger := Ledger()))
    assert (posts.text.iloc[-1], ledger.formats) == ("Un café à côté de la gare", {"CSV in Windows-1252": 1})


@pytest.mark.parametrize("block", [5, 1_000])
@pytest.mark.parametrize(("layout", "line"), [(table, 4), (json_lines, 3)])
def test_bad_bytes_are_replaced_and_their_lines_counted(write, monkeypatch, layout, line, block):
    monkeypatch.setattr("stbtm.reading.decoding._BLOCK_BYTES", block)
    content = layout(["late 😳 😳", "as sent \ufffd", "cut BAD and once more BAD", "海"]).encode()
    posts = read_posts(write(content.replace(b"BAD", b"\xf0\x9f")), ledger=(ledger := Ledger()))
    assert list(posts.text) == ["late 😳 😳", "as sent \ufffd", "cut \ufffd and once more \ufffd", "海"]
    assert (ledger.counts[Fate.BAD_BYTES], ledger.examples[Fate.BAD_BYTES][0].line) == (1, line)


def test_a_chosen_encoding_is_used_and_what_does_not_fit_it_warns(write):
    with pytest.warns(UserWarning, match="bytes that are no text .* line 2"):
        assert read_posts(write(table(["café"]).encode("cp1252")), encoding="utf-8").text[0] == "caf\ufffd"
