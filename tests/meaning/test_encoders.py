"""The real English encoder. These tests fetch it once, and skip where it cannot be had."""

import hashlib
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from itertools import product

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from made_up import assert_same_model, themed_posts

import stbtm
from stbtm.meaning import embedding, encoders
from stbtm.meaning.embedding import meaningful_part
from stbtm.meaning.encoders import ENGLISH, MULTILINGUAL, open_encoder
from stbtm.progress import ignore_progress

# Synthetic. A subject's things each occur once with each remark, so words tell nothing of the subject.
THINGS = {
    "animals": "dog cat horse rabbit puppy kitten goat sheep cow donkey hamster pony",
    "meals": "pizza pasta soup salad burger sandwich noodles steak sushi omelette curry taco",
    "music": "guitar piano violin trumpet drums flute cello saxophone banjo clarinet harp trombone",
}
REMARKS = ("I like the {}", "what a {}", "look at this {}", "another {} today")
POSTS = pd.DataFrame(
    [
        {"text": remark.format(thing), "subject": subject}
        for subject, things in THINGS.items()
        for thing, remark in product(things.split(), REMARKS)
    ]
)
SPANISH = [
    f"hoy no hay nada mejor que el {word} de la casa {n}" for n, word in enumerate(POSTS["text"].str[-4:])
]


FETCH = "from stbtm.meaning.encoders import *; open_encoder(ENGLISH, lambda step: None)"
FETCH_SECONDS = 200


@pytest.fixture(scope="module")
def fetched():
    """In a process that can be stopped, as the hub's client may be set to wait without end."""
    try:
        done = subprocess.run(
            [sys.executable, "-c", FETCH], capture_output=True, text=True, timeout=FETCH_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        pytest.skip(f"The encoder did not arrive in {FETCH_SECONDS} seconds.")
    if "EncoderUnavailable" in done.stderr:
        pytest.skip(done.stderr.splitlines()[-1])
    assert done.returncode == 0, done.stderr


@pytest.fixture(autouse=True)
def encoder(fetched, monkeypatch):
    monkeypatch.delenv("STBTM_ENCODER")
    return open_encoder(ENGLISH, None)


@pytest.fixture
def files():
    return {name: encoders._pinned_file(name, None) for name in encoders._ENGLISH_FILES.checksums}


@pytest.fixture
def hub(monkeypatch, tmp_path, files):
    """An empty cache, and a local stand-in for Hugging Face whose `content` can be changed."""

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            body = server.content.get(self.path.split("/", 5)[5])
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", encoders._ENGLISH_FILES.revision)
            self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            return body or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.content = [], {name: path.read_bytes() for name, path in files.items()}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    download, address = huggingface_hub.hf_hub_download, f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *a, **k: download(*a, endpoint=address, **k)
    )
    yield server
    server.shutdown()
    server.server_close()


def purity(topics, subjects):
    return pd.crosstab(topics, subjects).max(axis=1).sum() / len(subjects)


def test_the_default_groups_posts_by_what_they_mean():
    model = stbtm.fit(POSTS, topics=3)
    assert (model.info["encoder"], model.info["encoder_note"]) == (ENGLISH, "")
    assert purity(model.post_topics()["topic"], POSTS["subject"]) > 0.9
    assert model.transform(POSTS)["topic"].equals(model.post_topics()["topic"])
    unseen = model.transform(
        pd.DataFrame({"text": ["look at this piglet", "what a lasagna", "another viola", "http://x.co"]})
    )
    assert unseen["topic"].tolist()[:3] == model.post_topics()["topic"][[0, 48, 96]].tolist()
    assert unseen["set_aside"][3] == "no usable word"

    words_alone = stbtm.fit(POSTS, topics=3, encoder=None)
    assert words_alone.info["encoder"] is None
    assert purity(words_alone.post_topics()["topic"], POSTS["subject"]) < 0.75


@pytest.mark.parametrize("options", [{"preset": "paper"}, {"kind": "blda"}, {"kind": "lda"}])
def test_the_published_models_go_by_words_alone(options):
    assert stbtm.fit(POSTS, topics=3, sweeps=5, **options).info["encoder"] is None


def test_a_sample_teaches_the_rest_through_their_words_on_any_threads(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_ENCODED", 200)
    posts = themed_posts(900)
    model = stbtm.fit(posts, topics=3, sweeps=30, threads=1)
    assert len(model.fit.vectors.own.table) == 200
    assert purity(model.post_topics()["topic"], posts["theme"]) > 0.98
    assert_same_model(model, stbtm.fit(posts, topics=3, sweeps=30, threads=3))


def test_an_embedding_does_not_depend_on_the_texts_beside_it(encoder):
    together = encoder.encode(POSTS["text"].tolist(), 2, ignore_progress, "")
    np.testing.assert_array_equal(encoder.encode([POSTS["text"][7]], 1, ignore_progress, "")[0], together[7])


def test_it_is_fetched_once_with_progress_and_no_post_is_sent(hub):
    steps = []
    assert stbtm.fit(POSTS, topics=3, progress=steps.append).info["encoder"] == ENGLISH
    fetching = [step for step in steps if "huggingface.co" in step.stage]
    assert any(step.done == step.total == len(hub.content["onnx/model_quantized.onnx"]) for step in fetching)
    assert {path.split("/", 5)[5] for path in hub.requests} == set(hub.content)
    hub.requests.clear()
    stbtm.fit(POSTS, topics=3)
    assert hub.requests == []


@pytest.mark.parametrize(("content", "cause"), [(None, "could not be had"), (b"other", "fails its checksum")])
def test_without_it_the_fit_goes_on_with_words_and_says_so(hub, content, cause):
    hub.content["onnx/model_quantized.onnx"] = content
    model = stbtm.fit(POSTS, topics=3)
    assert model.info["encoder"] is None
    assert "words alone" in model.info["encoder_note"] and cause in model.info["encoder_note"]
    pd.testing.assert_frame_equal(model.topics(), stbtm.fit(POSTS, topics=3, encoder=None).topics())


def test_a_model_gives_topics_where_its_encoder_is_not(tmp_path, files, hub):
    (folder := tmp_path / "encoder").mkdir()
    for path in files.values():
        shutil.copy(path, folder)
    model = stbtm.fit(POSTS, topics=3, encoder=folder)
    assert model.info["encoder"] == str(folder) and str(tmp_path) not in str(model.shareable().info)
    model.save(tmp_path / "model.stbtm")
    shutil.rmtree(folder)
    with pytest.warns(UserWarning, match="taken from their words"):
        found = stbtm.load(tmp_path / "model.stbtm").transform(POSTS)
    assert purity(found["topic"], POSTS["subject"]) > 0.9 and hub.requests == []


@pytest.mark.skipif(find_spec("sentence_transformers") is not None, reason="the extra is installed")
def test_other_languages_never_get_the_english_encoder_in_silence():
    spanish = stbtm.fit(pd.DataFrame({"text": SPANISH}), topics=3, keep_repeats=True).info
    assert spanish["encoder"] is None and "multilingual" in spanish["encoder_note"]
    mixed = stbtm.fit(pd.DataFrame({"text": [*POSTS["text"], *SPANISH[:20]]}), topics=3).info
    assert mixed["encoder"] == ENGLISH and "not in English" in mixed["encoder_note"]


def test_other_languages_get_the_multilingual_encoder(monkeypatch, encoder):
    asked = []
    monkeypatch.setattr(
        embedding, "open_encoder", lambda name, _: asked.append(name) or encoder._replace(name=name)
    )
    for texts in (SPANISH, [f"今日は{word}を食べた" for word in POSTS["text"].str[-4:]]):
        assert (
            stbtm.fit(pd.DataFrame({"text": texts}), topics=3, keep_repeats=True).info["encoder"]
            == MULTILINGUAL
        )
    assert asked == [MULTILINGUAL] * 2


def test_the_encoder_reads_neither_handles_nor_links():
    text = "RT @some_one: Stay safe &amp; dry #HurricaneSandy2012 https://t.co/x via @other.bsky.social"
    assert meaningful_part(text) == "Stay safe & dry Hurricane Sandy 2012 via"
