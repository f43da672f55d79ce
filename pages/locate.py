import streamlit as st

from stbtm import InputError
from stbtm.ui.frame import missing, open_page
from stbtm.ui.locate.answer import show_answer
from stbtm.ui.locate.bulk import locate_file
from stbtm.ui.locate.question import ask_question
from stbtm.ui.text import problem

model = open_page(
    "Where was this tweet written?",
    "The model guesses from the text's topics, words, handles and place names, from how busy each place is, and "
    "from the author and time if you give them. Its percentages are checked on authors that it was not shown: of "
    "the answers given 25%, about 25% are right. With a known author, high ones are a little too sure.",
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
