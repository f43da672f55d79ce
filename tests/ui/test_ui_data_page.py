import pytest
from made_up import themed_posts

from stbtm.workspace.workspace import FIT


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def upload(app, label, name, content):
    widget(app.file_uploader, label).upload(name, content).run()
    assert not app.exception


def fit(app, workspace):
    widget(app.button, "Fit model").click().run()
    assert workspace.jobs.latest(FIT).wait(120)


@pytest.mark.parametrize(
    ("label", "name", "content", "cause"),
    [
        ("Posts", "nothing.csv", b"", "empty"),
        ("Posts", "numbers.csv", b"a,b\n1,2\n", "text"),
        ("Open a saved", "notes.stbtm", b"just some notes", "model"),
    ],
)
def test_a_bad_file_is_explained_and_the_open_model_stays(
    label, name, content, cause, workspace, visit, html_of
):
    before = workspace.opened()
    app = visit("data")
    upload(app, label, name, content)
    [message] = [line for line in html_of(app).splitlines() if 'role="alert"' in line]
    assert name in message and cause in message
    assert workspace.saved_models() == [workspace.opened()] == [before]


def test_the_upload_survives_a_reload(visit, html_of):
    upload(visit("data"), "Posts", "mine.csv", themed_posts().to_csv(index=False).encode())
    assert "mine.csv" in html_of(visit("data"))


def test_the_fit_follows_the_chosen_columns_and_settings(workspace, visit):
    app = visit("data")
    upload(
        app, "Posts", "mine.csv", themed_posts().rename(columns={"text": "zzz"}).to_csv(index=False).encode()
    )
    widget(app.selectbox, "Text").set_value("zzz").run()
    widget(app.selectbox, "Time zone").set_value("Asia/Tokyo")
    widget(app.selectbox, "Periods").set_value("week")
    widget(app.number_input, "Topics").set_value(4).run()
    fit(app, workspace)
    info = workspace.model(workspace.opened()).info
    assert [info[key] for key in ("name", "posts", "topics", "timezone", "period")] == [
        "mine",
        900,
        4,
        "Asia/Tokyo",
        "week",
    ]


def test_a_failed_fit_is_explained_on_any_page(workspace, visit, html_of):
    before = workspace.opened()
    app = visit("data")
    upload(app, "Posts", "links.csv", b"text\nhttps://example.org\nthe\n")
    assert workspace.start_fit(workspace.uploads(), "links").wait(120)
    assert workspace.jobs.latest(FIT).state == "failed"
    assert 'role="alert"' in html_of(visit("topics"))
    assert workspace.opened() == before
