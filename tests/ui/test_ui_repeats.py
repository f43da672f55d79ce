import pytest
from planted_repeats import repeated_posts

import stbtm


@pytest.fixture
def model(workspace, tmp_path):
    model = stbtm.fit(repeated_posts(), topics=3, sweeps=10, timezone="UTC")
    model.save(tmp_path / "repeats.stbtm")
    workspace.open_in_place(tmp_path / "repeats.stbtm")
    return model


def test_the_switches_change_the_counts_and_stand_in_the_link(model, visit, html_of):
    app, posts = visit("topics"), len(model.posts)
    assert f"{posts:,} posts, {len(model.counted):,} counted. The largest" in html_of(app)
    app.toggle("filter-counting").set_value(True).run()
    assert f"{posts:,} posts. The largest" in html_of(visit("topics", **app.query_params))
    app.toggle("filter-automated").set_value(True).run()
    assert f"{posts - 272:,} posts. The largest" in html_of(visit("topics", **app.query_params))
    app.toggle("filter-counting").set_value(False).run()
    app.toggle("filter-automated").set_value(False).run()
    assert "filter" not in app.query_params


def test_a_damaged_counting_is_dropped(model, visit, html_of):
    assert "damaged" in html_of(visit("topics", filter='{"counting":["some"]}'))


def test_the_repeats_view_and_the_mark_on_people(model, visit, html_of):
    shown = html_of(visit("topics", **{"topics-view": "repeats", "repeat": "1"}))
    assert "7 groups of repeats: 272 posts" in shown and "50 posts by 1 account, 1 counted" in shown
    shown = html_of(visit("people", author="puppet0"))
    assert "which looks automated" in shown and "7 other accounts" in shown
    assert "looks automated" not in html_of(visit("people", author="busy"))
