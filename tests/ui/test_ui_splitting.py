from stbtm.ui.shaping import SPLIT
from stbtm.workspace.workspace import Workspace


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def saved_topics(workspace):
    """As a restarted server finds them."""
    again = Workspace(workspace.folder)
    return again.model(again.opened()).topic_ids.tolist()


def test_a_split_is_saved_shown_and_undone(workspace, visit, html_of):
    app = visit("topics", topic="1")
    widget(app.number_input, "Split into").set_value(3).run()
    assert not widget(app.button, "Split").click().run().exception
    job = workspace.jobs.latest(f"{SPLIT} {workspace.opened().id}")
    assert job.wait(120) and job.state == "done"
    assert saved_topics(workspace) == [0, 1, 2, 3, 4]
    assert "Topic 1 was split into: 1 · " in html_of(app.run())
    for page in ("behavior", "bursts", "places", "locate", "people", "quality", "data"):
        visit(page, topic="4")
    app = visit("topics", topic="4")
    assert not widget(app.button, "Undo").click().run().exception
    assert saved_topics(workspace) == [0, 1, 2]
    assert "was split" not in html_of(app)


def test_too_many_parts_are_refused_on_the_page(workspace, visit, html_of):
    workspace.edit(lambda model: model.split(0, into=3))
    app = visit("topics", topic="4")
    widget(app.number_input, "Split into").set_value(20).run()
    assert "too few posts" in html_of(widget(app.button, "Split").click().run())
    assert saved_topics(workspace) == [0, 1, 2, 3, 4]
