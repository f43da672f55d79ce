import pandas as pd
import pytest

from stbtm import InputError
from stbtm.charts.wording import percent
from stbtm.evaluation import evaluate_locations
from stbtm.ui.quality import locations


@pytest.fixture
def run_test(workspace, visit, monkeypatch):
    """Press the page's button, and wait for the job that it starts."""
    started, start = [], workspace.jobs.start
    monkeypatch.setattr(workspace.jobs, "start", lambda *job: started.append(start(*job)))

    def run():
        visit("quality", section="locations").button[0].click().run()
        assert started[0].wait(120)

    return run


def test_the_result_is_kept_for_its_split_across_reloads(run_test, visit, html_of, themed_model):
    assert not visit("quality", section="locations").dataframe
    run_test()
    expected = evaluate_locations(themed_model).methods.query("subset == 'all'").set_index("method")
    app = visit("quality", section="locations")
    assert f"<bdi>{percent(expected['top_1']['ours_text'])}</bdi>" in html_of(app)
    assert app.dataframe[0].value["mrr"].tolist() == expected["mrr"].tolist()
    assert "surest" in visit("quality", section="locations", detail="confidence").dataframe[0].value
    assert "author_p" in visit("quality", section="locations", detail="tests").dataframe[0].value
    assert "Surest and wrong" in html_of(visit("quality", section="locations", detail="posts"))
    assert "None of the tested" in visit("quality", section="locations", subset="check_ins").info[0].value
    assert visit("quality", section="locations", split="post").button[0].label == "Test locating"


def test_the_headline_is_what_a_typed_text_gets_beside_the_busiest_place(monkeypatch):
    said = []
    for name in ("sentence", "note"):
        monkeypatch.setattr(locations, name, lambda *parts: said.append("".join(parts)))
    monkeypatch.setattr(locations, "strong", str)
    methods = pd.DataFrame(
        {"top_1": [0.58, 0.44, 0.45, 0.41], "median_km": [1, 20, 30, 40]},
        ["ours", "ours_text", "majority", "naive_bayes_handles"],
    ).assign(posts=90, top_1_low=0.33, top_1_high=0.55, within_161_km=0.7)
    locations._verdict(methods)
    assert all(part in said[0] for part in ("puts 44%", "33% to 55%", "place gets 45%", "handles 41%"))
    assert "58%" not in said[0] and "within 20 km" in said[1] and "30 km and 70%" in said[1]
    locations._verdict(methods.assign(median_km=float("nan")))
    assert len(said) == 3


def test_a_refused_test_says_why_and_can_be_tried_again(run_test, visit, html_of, monkeypatch):
    def refuse(model, **options):
        raise InputError("Too few posts.")

    monkeypatch.setattr(locations, "evaluate_locations", refuse)
    run_test()
    app = visit("quality", section="locations")
    assert "Too few posts." in html_of(app) and app.button[0].label == "Test locating"
