import streamlit as st

from stbtm import InputError
from stbtm.ui.frame import missing, open_page
from stbtm.ui.locate.answer import show_answer
from stbtm.ui.locate.bulk import locate_file
from stbtm.ui.locate.question import ask_question
from stbtm.ui.text import problem

model = open_page(
    "Where was this tweet written?",
    "The answer blends the text's topics, words, handles and place names with how busy each place is, and with "
    "the author and time if you give them. The blend is weighed on authors held out of it, so that of the "
    "answers given 25%, about 25% are right; with a known author, high ones are a little too sure. "
    "Equation 40 of Qu et al. uses the topics alone.",
    filtered=False,
    needs_posts=True,
)
if not model.has_places:
    missing("These posts have no places to choose among.", "Fit a file with coordinates or place names.")

question = ask_question(model)
if question.text.strip():
    try:
        show_answer(model, question)
    except InputError as error:
        problem(error)
with st.expander("Locate a whole file"):
    locate_file(model)
