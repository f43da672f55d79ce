import streamlit as st

from stbtm.people.tables import authors
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.people.comparisons import leaders_view, similar_view
from stbtm.ui.people.following import following_view
from stbtm.ui.people.profile import author_search, is_withheld, profile_view

model = open_page(
    "Who is this author, and whom should they follow?",
    "**An author** shows what one account writes about, how, when and where. **Whom to follow** suggests accounts, "
    "from who is linked to whom and from what they write. **Similar authors** write on the same topics but send "
    "their posts differently, say with more replies. **Top authors** lead in a topic or a behavior. Shares are of "
    "the **counted** posts: those that have a topic, by default without repeats.",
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
        else "“Hide names” is on, and the filter would show where they post."
    )
    st.info(
        f"**No authors are shown under this filter.** {why} Clear the filter to see them.",
        icon=":material/info:",
    )
    st.stop()
views = {
    "author": "An author",
    "follow": "Whom to follow",
    "alike": "Similar authors",
    "leaders": "Top authors",
}
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    view = switch("people", views, "author")
    user = None if view == "leaders" else author_search(model)
if user is None:
    leaders_view(model)
else:
    {"author": profile_view, "follow": following_view, "alike": similar_view}[view](model, user)
