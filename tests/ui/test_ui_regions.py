import pytest
from made_up import themed_posts

import stbtm


@pytest.fixture
def app_of(workspace, visit):
    places = ["Miami, FL", "Tampa, FL", "Atlanta, GA", "Tbilisi"] * 150
    posts = themed_posts().loc[:599, ["user", "text"]].assign(place=places)
    workspace.update(lambda _: stbtm.fit(posts, topics=3, sweeps=5))
    return lambda **query: visit("topics", **query)


@pytest.mark.parametrize("query", [{}, {"present": "1"}])
def test_the_filter_offers_regions_and_takes_typed_ones(app_of, html_of, query):
    app = app_of(**query)
    assert "Florida, United States (state)" in app.multiselect(key="filter-places").options
    app.multiselect(key="filter-places").set_value(["florida"]).run()
    assert "Chosen: 300 posts" in html_of(app)
    assert ("lorida" in str(app.query_params["filter"])) == (not query)

    app.multiselect(key="filter-places").set_value(["Georgia"]).run()
    assert "Georgia (country)" in html_of(app)
    assert "Chosen: 300 posts" in html_of(app)
