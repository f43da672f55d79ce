import io
from dataclasses import replace

import numpy as np
from made_up import themed_posts

import stbtm
from stbtm.model.labels import LabelFacts
from stbtm.ui.data.upload_form import _EXAMPLE


def test_pages_say_that_topics_go_by_words_alone(visit, html_of):
    for name in ("topics", "data"):
        assert "The topics go by words alone." in html_of(visit(name))


def test_the_page_marks_a_mixed_topic_and_shows_posts_of_none(workspace, visit, html_of, tmp_path):
    embeddings = np.random.default_rng(0).normal(size=(300, 64))
    model = stbtm.fit(themed_posts(300), topics=3, sweeps=10, embeddings=embeddings)
    model.of(model.fit.with_part(replace(model.fit.part(LabelFacts), mixed=(1,)))).save(tmp_path / "m.stbtm")
    workspace.open_in_place(tmp_path / "m.stbtm")
    page = html_of(visit("topics", topic="0"))
    assert (
        f"{model.info['fit_no_topic']} fitting no topic" in page and "Random posts that fit no topic" in page
    )
    assert "meaning and words" in page and "This topic is mixed" not in page
    for view in ("all", "map", "one"):
        assert "This topic is mixed" in html_of(visit("topics", topic="1", **{"topics-view": view}))


def test_the_form_chooses_between_meaning_and_words(workspace, visit, html_of, monkeypatch):
    asked = []
    monkeypatch.setattr(workspace, "start_fit", lambda *_, encoder, **__: asked.append(encoder))
    workspace.keep_uploads([("posts.csv", io.BytesIO(_EXAMPLE.read_bytes()))])
    app = visit("data")
    assert "huggingface.co" in html_of(app)
    for basis in ("meaning", "words"):
        next(radio for radio in app.radio if radio.label == "Topics go by").set_value(basis).run()
        next(button for button in app.button if button.label == "Fit model").click().run()
    assert asked == ["auto", None]
