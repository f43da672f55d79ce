import pytest
from made_up import themed_posts, topic_of

import stbtm
from stbtm.evaluation import evaluate_topics


@pytest.fixture
def press(workspace, visit, monkeypatch):
    """Press a button, wait for its job, and reload."""
    started, start = [], workspace.jobs.start
    monkeypatch.setattr(workspace.jobs, "start", lambda *job: started.append(start(*job)))

    def run(label, **query):
        next(button for button in visit("quality", **query).button if button.label == label).click().run()
        assert started[-1].wait(120)
        return visit("quality", **query)

    return run


def test_sound_topics_have_no_warning(visit, html_of):
    app = visit("quality")
    assert "None of 3 topics" in html_of(app) and not app.warning


def test_a_topic_of_one_account_is_shown_first_with_a_warning(workspace, visit, html_of, tmp_path):
    posts = themed_posts()
    posts.loc[(posts["theme"] == "food") & (posts.index % 2 == 0), "user"] = "chef"
    model = stbtm.fit(posts, topics=3, sweeps=50)
    model.save(tmp_path / "chef.stbtm")
    with (tmp_path / "chef.stbtm").open("rb") as file:
        workspace.add_model_file("chef.stbtm", file)
    app = visit("quality")
    assert "1 of 3 topics" in html_of(app) and "One account" in app.warning[0].value
    assert app.selectbox(key="topic-picker").value == topic_of(model, "food")


def test_stability_and_perplexity_come_on_request(press, visit, html_of, themed_model):
    assert "not tested yet" in html_of(visit("quality"))
    assert "not tested yet" not in html_of(press("Test stability"))
    assert f"{evaluate_topics(themed_model)['perplexity'][0]:,.0f} words" in html_of(
        press("Test on unseen posts")
    )


def test_counts_are_compared_and_one_of_the_range_is_fitted(press, html_of, workspace):
    query = {"section": "how-many-topics", "counts": "2, 4, 6"}
    app = press("Compare the numbers", **query)
    assert "Use 4 to 6 topics" in html_of(app)
    assert app.dataframe[0].value["topics"].tolist() == [2, 4, 6]
    offered = [button.label for button in app.button if button.label.startswith("Fit ")]
    assert offered == ["Fit 4 topics", "Fit 6 topics"]
    press("Fit 6 topics", **query)
    assert workspace.model(workspace.opened()).info["topics"] == 6


def test_bad_counts_are_explained_as_text(visit, html_of):
    assert "&lt;b&gt;" in html_of(visit("quality", section="how-many-topics", counts="<b>"))
