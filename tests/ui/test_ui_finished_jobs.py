from streamlit.testing.v1 import AppTest


def test_a_finished_job_answers_a_figure_without_running_again(workspace):
    def page():
        import streamlit as st

        from stbtm.privacy.policy import Policy
        from stbtm.ui.background import on_request
        from stbtm.ui.open_model import OpenModel
        from stbtm.ui.session import current_workspace

        def slow(model, size=1, step=1, progress=None):
            return size, "job" if progress else "asked"

        workspace = current_workspace()
        model = workspace.model(workspace.opened())
        shown = OpenModel(model, Policy(model))
        if on_request(shown.unedited(), "Go", "", slow, size=2):
            st.session_state["answers"] = [
                shown.ask(slow, 2, 1),
                shown.on_paper().ask(slow, size=2),
                shown.ask(slow),
            ]

    app = AppTest.from_function(page, default_timeout=120).run()
    app.button[0].click().run()
    assert all(job.wait(60) for job in workspace.jobs._latest.values())
    assert app.run().session_state["answers"] == [(2, "job"), (2, "job"), (1, "asked")]
