"""A model that is saved with its slow results answers as one that works them out."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from planted_bursts import REGULARS, everyday, fitted, planted, two_events

import stbtm
from stbtm import preparing
from stbtm.bursts import events
from stbtm.model import regions
from stbtm.model.cache import Cache
from stbtm.model.post_store import PostStore
from stbtm.privacy import words


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("prepared") / "large.stbtm"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(preparing, "MANY_POSTS", 1000)
        model = two_events()
    model.save(path)
    return path


def unprepared(model):
    parts = {key: part for key, part in model.fit.parts.items() if not isinstance(part, preparing.PREPARED)}
    assert len(parts) == len(model.fit.parts) - 3
    return replace(model, fit=replace(model.fit, parts=parts, cache=Cache()))


CHANGES = {
    "as fitted": lambda model: model,
    "merged": lambda model: model.merge([0, 1]),
    "hidden": lambda model: model.hide(int(model.bursts()["topic"][0])),
    "split": lambda model: model.split(int(model.bursts()["topic"][0])),
    "dates": lambda model: model.where(start="2024-03-12"),
    "authors": lambda model: model.where(users=REGULARS[:40]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_answers_are_those_of_a_model_without_them(saved, change):
    model = change(stbtm.load(saved))
    plain = unprepared(model)
    assert_frame_equal(model.bursts(), plain.bursts())
    for burst in model.bursts()["burst"]:
        assert_frame_equal(model.burst_posts(burst), plain.burst_posts(burst))
    assert_frame_equal(model.shares("city"), plain.shares("city"))
    assert np.array_equal(*(words.is_public(each.fit, each.posts, 5) for each in (model, plain)))


def test_nothing_is_searched_or_read_again(saved, monkeypatch):
    model = stbtm.load(saved)
    monkeypatch.delattr(events, "find_stories")
    monkeypatch.delattr(regions, "regions_at")
    monkeypatch.delattr(PostStore, "batches")
    assert {each[0] for each in model.rename(0, "Snow").bursts()["words"]} == {"earthquake", "eclipse"}
    assert model.shares("country")["posts"].sum() == (model.counted.place >= 0).sum()
    assert "earthquake" not in words.private_words(model)


def test_regions_that_another_list_of_towns_numbered_are_found_again(saved):
    model = stbtm.load(saved)
    kept = model.fit.part(regions.PostRegions)
    other = replace(kept, distinct=kept.distinct * 0, world=kept.world + 1)
    assert np.array_equal(regions.post_regions(model.fit.with_part(other)).distinct, kept.distinct)


def test_posts_without_bursts_or_places_are_saved_too(tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "MANY_POSTS", 1000)
    fitted(everyday()[["user", "time", "text"]]).save(tmp_path / "quiet.stbtm")
    model = stbtm.load(tmp_path / "quiet.stbtm")
    assert model.fit.part(events.KeptEvents) and model.bursts().empty


def test_a_small_fit_and_a_shared_copy_hold_none(saved):
    for model in (fitted(everyday(), planted(REGULARS, 8)), stbtm.load(saved).shareable()):
        assert not any(map(model.fit.part, preparing.PREPARED))


def test_parts_that_do_not_fit_the_posts_are_refused(saved, tmp_path):
    model = stbtm.load(saved)
    found, kept, authors = map(model.fit.part, preparing.PREPARED)
    beyond = found.found._replace(matches=found.found.matches.assign(post=model.fit.corpus.posts))
    for part in (
        replace(found, found=beyond),
        replace(kept, of_post=kept.of_post[1:]),
        replace(authors, authors=authors.authors[1:]),
    ):
        model.of(model.fit.with_part(part)).save(tmp_path / "damaged.stbtm")
        with pytest.raises(stbtm.InputError, match="damaged"):
            stbtm.load(tmp_path / "damaged.stbtm")
