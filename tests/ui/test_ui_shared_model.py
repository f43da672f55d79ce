import pytest


@pytest.mark.parametrize(
    ("page", "query"),
    [
        *((page, {}) for page in ("topics", "behavior", "bursts", "places", "locate", "quality")),
        *(("topics", {"topics-view": view}) for view in ("one", "search")),
    ],
)
def test_a_shared_model_opens_everywhere_and_says_what_it_lacks(workspace, visit, html_of, page, query):
    workspace.update(lambda model: model.shareable())
    assert "saved for sharing" in html_of(visit(page, **query))
