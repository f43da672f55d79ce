import pytest

from stbtm import InputError
from stbtm.charts.drawing import draw
from stbtm.locate.figures import likely_places
from stbtm.people.figures import author_topics
from stbtm.places import figures
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy


@pytest.fixture
def source(themed_model):
    return Answers(themed_model, Policy(themed_model))


def test_a_maps_table_is_the_verbs_without_paint(source, themed_model):
    assert draw(source, figures.leading_places).table.equals(themed_model.leading_places())
    assert draw(source, figures.topic_places, topic=1, measure="lift").table.equals(
        themed_model.topic_places(1)
    )


def test_each_coloured_place_has_its_topics_number_and_the_legend_names_it(source):
    chart = draw(source, figures.leading_places).chart
    colors = {name.split(" ")[0]: color for name, (color, _) in zip(*chart.legend[1:], strict=True)}
    marked = chart.places.query("mark != ''")
    assert len(marked) and marked["mark"].map(colors).tolist() == marked["color"].tolist()
    assert marked["mark"].astype(int).tolist() == marked["topic"].tolist()


def test_a_spread_opens_on_its_widest_step(source, themed_model):
    reach = themed_model.topic_spread(0).groupby("step").size()
    assert (draw(source, figures.topic_spread, topic=0).table["topic_posts"] > 0).sum() == reach.max()
    assert draw(source, figures.topic_reach, topic=0).table["places"][reach.index].tolist() == reach.tolist()


@pytest.mark.parametrize(
    "wrong", [{"measure": "size"}, {"estimate": "guess"}, {"level": "town"}, {"topic": 99}]
)
@pytest.mark.parametrize("figure", [figures.topic_places, figures.place_ranking])
def test_a_wrong_argument_is_explained(source, figure, wrong):
    with pytest.raises(InputError):
        draw(source, figure, **{"topic": 0} | wrong)


def test_a_handle_in_a_title_passes_the_privacy_policy(source, themed_model):
    user = themed_model.authors()["user"][0]
    published = Answers(themed_model, Policy.for_publishing(themed_model))
    for figure, arguments in ((author_topics, {"user": user}), (likely_places, {"text": f"surf @{user}"})):
        assert user in draw(source, figure, **arguments).title
        assert user not in draw(published, figure, **arguments).title
