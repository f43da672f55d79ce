import io
import json
import threading

import pytest
from made_up import themed_posts
from streamlit.testing.v1 import AppTest

import stbtm
from stbtm import InputError, Progress
from stbtm.workspace.workspace import FIT


def test_a_running_fit_shows_after_a_reload_and_can_be_cancelled(workspace, visit):
    reported = threading.Event()

    def endless(progress):
        while not threading.Event().wait(0.01):
            progress(Progress("Sampling", 3, 10))
            reported.set()

    workspace.keep_uploads([("posts.csv", io.BytesIO(b"text\nhello\n"))])
    job = workspace.jobs.start(FIT, "Fitting", endless)
    with pytest.raises(InputError, match="still using"):
        workspace.remove_uploads()
    assert reported.wait(60)
    app = visit("topics")
    assert app.get("progress")[0].proto.text == "Improving the topics: 3 of 10"
    next(button for button in app.button if button.label == "Cancel").click().run()
    assert job.wait(10) and job.state == "cancelled"


def test_a_shared_copy_is_marked_beside_the_title_and_in_the_list(workspace, visit, html_of):
    assert "shared copy" not in html_of(visit("data")).lower()
    workspace.update(lambda model: model.shareable())
    assert "Shared copy of" in html_of(visit("topics"))
    assert "(shared copy)" in html_of(visit("data"))
    workspace.open(None)
    assert "(shared copy)" in html_of(visit("data"))


def test_the_filter_counts_posts_without_a_topic_too(workspace, visit, html_of):
    posts = themed_posts()[:600].assign(team=["red", "blue"] * 300)
    posts.loc[:19, "text"] = "the"
    workspace.update(lambda _: stbtm.fit(posts, topics=3, sweeps=5).counting("all"))
    app = visit("topics", filter=json.dumps({"column": ["team"], "values": ["red"]}))
    assert "Chosen: 300 posts, 290 counted" in html_of(app)
    assert app.multiselect(key="filter-values").options == ["blue", "red"]


def test_while_presenting_the_filter_masks_places_and_offers_no_column(workspace, visit, html_of):
    posts = (
        themed_posts()
        .loc[:599, ["user", "text"]]
        .assign(place=["@jo_bloggs's flat", "Leeds"] * 300, team="red")
    )
    workspace.update(lambda _: stbtm.fit(posts, topics=3, sweeps=5))
    app = visit("topics", present="1")
    assert "filter-column" not in [box.key for box in app.selectbox]
    places = app.multiselect(key="filter-places")
    [masked] = (name for name in places.options if name != "Leeds" and "United Kingdom" not in name)
    assert "bloggs" not in masked
    assert "Chosen: 300 posts" in html_of(places.select(masked).run())


def test_an_upload_that_was_handed_on_leaves_streamlits_memory():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from stbtm.ui.file_drop import file_drop

        state, context = st.session_state, get_script_run_ctx()
        file_drop("Posts", "posts", lambda name, file: state.update(kept=file.file_id))
        st.text(len(context.uploaded_file_mgr.get_files(context.session_id, [state.get("kept", "")])))

    app = AppTest.from_function(script, default_timeout=60).run()
    app.file_uploader[0].set_value(("posts.csv", b"text\nhello\n", "text/csv")).run()
    assert app.session_state["kept"] and app.text[0].value == "0"


@pytest.mark.parametrize("name", ["overview", "bursts", "data"])
def test_hidden_topics_are_mentioned_with_the_way_to_show_them(workspace, visit, html_of, name):
    workspace.update(lambda model: model.hide(2).hide(0))
    app = visit(name)
    assert "Topics 0 and 2 are hidden" in html_of(app)
    next(button for button in app.button if button.label == "Show them again").click().run()
    assert "are hidden" not in html_of(app)
    assert workspace.model(workspace.opened()).topic_ids.tolist() == [0, 1, 2]
