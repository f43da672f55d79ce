"""Keeps users' text as text.

There is no Markdown escape on purpose: Streamlit finds links, emoji and icons even in escaped Markdown.
Users' text goes into HTML or plotly through this module, or into an element that shows plain text.
"""

import html

# Plotly knows few named entities. It also reads $…$ as mathematics and %{…} as a template.
_PLOTLY_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "%": "&#37;"})


def html_text(text: object) -> str:
    """Safe between tags and inside a quoted attribute."""
    return html.escape(str(text))


def plotly_text(text: object) -> str:
    return str(text).translate(_PLOTLY_ENTITIES)
