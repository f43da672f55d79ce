import streamlit as st

from stbtm.ui.data.model_shelf import model_shelf, unfinished_fits
from stbtm.ui.data.upload_form import upload_form
from stbtm.ui.frame import open_frame

workspace = open_frame(
    "Your data and models",
    "Uploads and models stay on the computer that runs stbtm. A fit goes on while you change page or "
    "reload, and its model is saved and opened when it ends. One that is stopped can be resumed here.",
)
with st.container(gap="xsmall"):
    unfinished_fits(workspace)
new, saved = st.columns([9, 4], gap="medium")
with new, st.container(gap="xsmall"):
    upload_form(workspace)
with saved, st.container(gap="xsmall"):
    model_shelf(workspace)
