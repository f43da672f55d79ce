from made_up import themed_follows

from stbtm.evaluation import evaluate_followees
from stbtm.evaluation.followees import followee_results
from stbtm.progress import ignore_progress
from stbtm.ui.quality import followees


def test_every_view_of_the_followee_test_draws(workspace, visit, html_of, monkeypatch):
    scores = evaluate_followees(workspace.model(workspace.opened()), themed_follows(), runs=1, topics=3)
    assert visit("quality", section="followees").button[0].label == "Test recommending"
    monkeypatch.setattr("stbtm.evaluation.followees.evaluate_followees", lambda *_, **__: scores)
    monkeypatch.setattr(
        followees,
        "on_request",
        lambda model, *_: model.finish(model.work(followee_results)(ignore_progress), followee_results),
    )
    app = visit("quality", section="followees")
    assert "For 60 users" in html_of(app)
    assert app.dataframe[0].value["mrr"].tolist() == scores.methods["mrr"].tolist()
    assert (
        "kappa"
        in visit("quality", section="followees", detail="kappa", users="behavior_driven").dataframe[0].value
    )
    assert (
        "p" in visit("quality", section="followees", detail="tests", users="few_followees").dataframe[0].value
    )
