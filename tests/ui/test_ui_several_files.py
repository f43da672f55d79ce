import io

import pandas as pd
from made_up import themed_posts

from stbtm.workspace.workspace import AUDIT, FIT

POSTS = themed_posts(120)[["user", "time", "text"]]
POSTS = POSTS.assign(time=POSTS["time"].astype(str))
TABLE = POSTS[:60].assign(note="second thoughts").to_csv(index=False)
LINES = POSTS[60:].set_axis(["author", "timestamp", "body"], axis=1).to_json(orient="records", lines=True)
FILES = {"a.csv": TABLE, "b.jsonl": LINES, "about.json": '{"pages": 3}'}


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label) and "zone" not in each.label)


def opened(visit, workspace, files):
    workspace.keep_uploads([(name, io.BytesIO(content.encode())) for name, content in files.items()])
    return visit("data")


def audited(app, workspace):
    assert workspace.jobs.latest(AUDIT).wait(60) and not app.run().exception
    return workspace.jobs.latest(AUDIT).result


def show_layout(app, number):
    box = widget(app.selectbox, "The files come in")
    assert not box.select_index(number).run().exception


def test_each_layout_has_its_own_columns(visit, workspace, html_of):
    app = opened(visit, workspace, FILES)
    assert audited(app, workspace).ledger.with_time == 120
    assert "No posts were found in <b><bdi>about.json" in html_of(app) and "its name says so" in html_of(app)
    widget(app.selectbox, "Time").set_value(None).run()
    show_layout(app, 1)
    assert [widget(app.selectbox, label).value for label in ("Text", "Time")] == ["body", "timestamp"]
    assert audited(app, workspace).ledger.with_time == 60
    widget(app.button, "Fit model").click().run()
    assert workspace.jobs.latest(FIT).wait(120)
    posts = workspace.model(workspace.opened()).fit.corpus
    assert (posts.posts, pd.notna(posts.time).sum(), (posts.author >= 0).sum()) == (120, 60, 120)


def test_a_file_can_be_removed_and_the_choices_stay(visit, workspace):
    app = opened(visit, workspace, {"0.jsonl": LINES, "a.csv": TABLE})
    show_layout(app, 1)
    widget(app.selectbox, "Text").set_value("note").run()
    widget(app.button, "Remove").click().run()
    assert [path.name for path in workspace.uploads()] == ["a.csv"]
    assert audited(app, workspace).ledger.posts == 60
    assert widget(visit("data").selectbox, "Text").value == "note"


def test_a_file_that_was_passed_over_is_read_once_it_has_a_text(visit, workspace):
    app = opened(visit, workspace, {"a.csv": TABLE, "b.csv": "n,zzz\n1,hi\n2,ho\n"})
    assert audited(app, workspace).ledger.posts == 60
    show_layout(app, 1)
    widget(app.selectbox, "Text").set_value("zzz").run()
    assert audited(app, workspace).ledger.posts == 62


def test_the_form_asks_between_two_likely_columns_with_a_sample_of_each(visit, workspace):
    table = POSTS[["user", "text"]].assign(
        aaa=POSTS["time"], bbb=POSTS["time"].sample(frac=1, random_state=0).array
    )
    app = opened(visit, workspace, {"a.jsonl": LINES, "b.csv": table.to_csv(index=False)})
    samples = {name: frame.value[name][0] for frame in app.dataframe[:2] for name in frame.value}
    assert samples.keys() == {"aaa", "bbb"} and samples["aaa"] in set(table["aaa"])
    assert "Fit model" not in [button.label for button in app.button]
    widget(app.button, "This one").click().run()
    assert widget(app.selectbox, "Time").value == next(iter(samples))
    assert audited(app, workspace).ledger.with_time == 180
