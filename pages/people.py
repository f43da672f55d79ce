import streamlit as st

from stbtm.people.tables import authors
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.people.comparisons import leaders_view, similar_view
from stbtm.ui.people.following import following_view
from stbtm.ui.people.profile import author_search, is_withheld, profile_view

model = open_page(
    "Who is this author, and whom should they follow?",
    "Shares are of the counted posts: those with a topic, by default less repeats. "
    "Authors are **alike** by the cosine of their topic shares, and "
    "**differ** by the part of their posts that would have to change behavior. The paper's way to suggest a followee "
    "takes the mean distance to the K nearest of those already followed. **β_K** compares how close together an "
    "author's followees lie under LDA and under B-LDA; from **τ** up, the author is behavior-driven.",
    needs_posts=True,
)
if not model.has_authors:
    missing(
        "These posts have no authors, so there is nobody to show.", "Fit a file with a column of authors."
    )
everyone = model.ask(authors)
if everyone.empty or is_withheld(everyone["user"]):
    why = (
        "None of these posts has an author."
        if everyone.empty
        else "You are presenting, and it would show where they post."
    )
    st.info(
        f"**No authors are shown under this filter.** {why} Clear it to see them.", icon=":material/info:"
    )
    st.stop()
views = {
    "author": "An author",
    "follow": "Whom to follow",
    "alike": "Alike but different",
    "leaders": "Leaders",
}
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    view = switch("people", views, "author")
    user = None if view == "leaders" else author_search(model)
if user is None:
    leaders_view(model)
else:
    {"author": profile_view, "follow": following_view, "alike": similar_view}[view](model, user)
