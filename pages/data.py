import streamlit as st

from stbtm.ui.data.collecting import COLLECTING_TAB, FILES_TAB, TAB, collecting_tab
from stbtm.ui.data.model_shelf import model_shelf, unfinished_fits
from stbtm.ui.data.publishing import publish_controls
from stbtm.ui.data.upload_form import upload_form
from stbtm.ui.frame import open_frame
from stbtm.ui.text import note
from stbtm.workspace.workspace import COLLECT

workspace = open_frame(
    "Your data and models",
    "To fit a model is to find the topics in your posts. "
    "Uploads and models stay on the computer that runs stbtm. A fit goes on while you change page or "
    "reload, and its model is saved and opened when it ends. One that is stopped can be resumed here.",
)
with st.container(gap="xsmall"):
    unfinished_fits(workspace)
new, saved = st.columns([9, 4], gap="medium")
st.session_state.setdefault(TAB, COLLECTING_TAB if workspace.jobs.running(COLLECT) else FILES_TAB)
files, collecting, publishing = new.tabs([FILES_TAB, COLLECTING_TAB, "Publish"], key=TAB, on_change="rerun")
tab, draw = (collecting, collecting_tab) if collecting.open else (files, upload_form)
with tab, st.container(gap="xsmall"):
    draw(workspace)
with saved, st.container(gap="xsmall"):
    model = model_shelf(workspace)
with publishing:
    if model is None:
        note("Open a model to export its tables, make a report or share it.")
    else:
        publish_controls(model)
