import json

import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("page", "query"),
    [
        *((page, {}) for page in ("topics", "behavior", "bursts", "places", "locate", "quality")),
        *(("topics", {"topics-view": view}) for view in ("one", "search")),
    ],
)
def test_a_shared_model_opens_everywhere_and_says_what_it_is(workspace, visit, html_of, page, query):
    workspace.update(lambda model: model.shareable())
    assert "Shared copy" in html_of(visit(page, **query))


def test_publish_follows_the_filter_and_says_so(workspace, visit, html_of, themed_model):
    app = visit("data", filter=json.dumps({"behaviors": ["reply"]}))
    replies = len(themed_model.where(behaviors="reply").posts)
    assert f"only its {replies} posts" in html_of(app)
    next(button for button in app.button if button.label == "Make the table").click().run()
    job = workspace.jobs.latest("publishing")
    job.wait()
    assert pd.read_csv(job.result)["behavior"].tolist() == ["reply"] * replies
