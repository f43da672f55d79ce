"""The dashboard's entry: `streamlit run app.py`."""

from stbtm.ui.navigation import run_chosen_page

run_chosen_page()
