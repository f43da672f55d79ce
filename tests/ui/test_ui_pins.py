from streamlit.testing.v1 import AppTest

from stbtm.publishing.pinning import pin


def saved_pins(workspace):
    return workspace.model(workspace.find(workspace.saved_models()[0].id)).coding.pins


def pinning(figure, arguments, presenting):
    from stbtm.privacy.policy import Policy
    from stbtm.ui.actions import present_model
    from stbtm.ui.choices import keep_choices_for
    from stbtm.ui.open_model import OpenModel
    from stbtm.ui.pins import pin_control
    from stbtm.ui.session import current_workspace

    keep_choices_for(current_workspace().opened().id)
    model = present_model()().where(behaviors="reply")
    pin_control(OpenModel(model, Policy(model, presenting)), figure, arguments, "A title")


def pinned(figure, arguments, presenting=False):
    app = AppTest.from_function(pinning, args=(figure, arguments, presenting), default_timeout=60).run()
    app.text_area[0].set_value("My words")
    next(button for button in app.button if button.label.startswith("Pin")).click().run()
    assert not app.exception
    return app


def test_a_pin_is_saved_at_once_with_its_filter_and_real_names(workspace, themed_model):
    stand_ins = [f"user{number + 1}" for number in range(30)]
    pinned("wording", {"first": {"users": stand_ins}}, presenting=True)
    (kept,) = saved_pins(workspace)
    assert (kept.caption, kept.filters[0].behaviors) == ("My words", ("reply",))
    assert kept.arguments["first"]["users"] == themed_model.fit.corpus.handles[:30].tolist()


def test_a_refused_pin_says_why(workspace, html_of):
    assert "quotes posts" in html_of(pinned("repeats", {}))
    assert not saved_pins(workspace)


def test_the_data_page_edits_captions_and_removes_pins(workspace, visit, html_of):
    workspace.edit(lambda model: pin(pin(model, "top_words", "One", topic=1), "topics", "Two").hide(1))
    app = visit("data")
    assert "Topic 1 is hidden." in html_of(app) and "Figure 2. What the posts are about" in html_of(app)
    next(box for box in app.text_input if box.value == "Two").set_value("Second").run()
    next(button for button in app.button if button.label == "Remove").click().run()
    assert not app.exception
    assert [each.caption for each in saved_pins(workspace)] == ["Second"]
