"""The dialog behind each figure's button: the figure for paper, its files, its code and its pin."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st

import stbtm
from stbtm.charts.drawing import Drawing, Figure, draw
from stbtm.charts.paper import PRINT_SCALE
from stbtm.plotting import PaperFigure, paper_figure
from stbtm.publishing.spreadsheets import as_csv
from stbtm.ui.choices import shown_model_id
from stbtm.ui.figure_script import figure_script
from stbtm.ui.navigation import page
from stbtm.ui.open_model import OpenModel
from stbtm.ui.pins import pin_control
from stbtm.ui.presenting import is_presenting
from stbtm.ui.session import current_workspace, is_visitor
from stbtm.ui.text import note, problem, strong
from stbtm.workspace.files import safe_file_name

_IMAGE_BUTTONS = """<div class="image-buttons">
<button type="button" value="svg">Download SVG</button><button type="button" value="png">Download PNG</button>
</div>"""
# The plotly.js that drew the figure makes its images, so the server needs no browser.
_SAVE_IMAGES = """
export default function ({ data, parentElement }) {
  const drawn = () => document.querySelector(".st-key-paper-figure .js-plotly-plot:has(.gtitle)");
  const buttons = parentElement.querySelectorAll("button");
  const timer = setInterval(() => buttons.forEach((button) => { button.disabled = !drawn(); }), 100);
  for (const button of buttons) {
    button.disabled = !drawn();
    button.onclick = () => window.Plotly.downloadImage(drawn(), {
      ...data, format: button.value, scale: button.value === "png" ? data.scale : 1,
    });
  }
  return () => clearInterval(timer);
}
"""


class Recipe(NamedTuple):
    """How a page drew a figure."""

    model: OpenModel
    figure: Figure
    arguments: Mapping[str, Any]

    def on_paper(self) -> Drawing:
        return draw(self.model.on_paper(), self.figure, **self.arguments)

    def script(self, file: str | None) -> str:
        model, parameters = self.model, inspect.signature(self.figure).parameters
        arguments = {
            name: value
            for name, value in self.arguments.items()
            if value is not None or parameters[name].default is not None
        }
        if model.theme:
            arguments["topic"] = model.theme
        return figure_script(file, model.info["counting"], model.filters, self.figure.__name__, arguments)


@st.fragment  # so that the page behind the dialog is not drawn again
def export_button(name: str, source: Recipe | Drawing) -> None:
    """A drawing that belongs to no model has neither code nor pin."""
    if st.button("Export", key=f"export-{name}", icon=":material/download:"):
        _dialog(name, source)


@st.dialog("Export the figure", width="large")
def _dialog(name: str, source: Recipe | Drawing) -> None:
    drawing = source.on_paper() if isinstance(source, Recipe) else source
    figure = paper_figure(drawing)
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=figure.layout.width, key="paper-figure"):
            st.plotly_chart(figure, theme=None, config={"staticPlot": True}, key="paper", alt="The figure")
        with st.container(key="paper-controls"):
            _downloads(figure, source.figure.__name__ if isinstance(source, Recipe) else name)
            if isinstance(source, Recipe):
                pin_control(source.model, source.figure.__name__, source.arguments, drawing.title)
                if st.toggle("Show the code", key="show-code"):
                    _code(source)


def _downloads(figure: PaperFigure, name: str) -> None:
    name, width, height = safe_file_name(name), figure.layout.width, figure.layout.height
    with st.container(horizontal=True, gap="xsmall"):
        st.components.v2.component("images", html=_IMAGE_BUTTONS, js=_SAVE_IMAGES, isolate_styles=False)(
            data={"filename": name, "width": width, "height": height, "scale": PRINT_SCALE}, width="content"
        )
        st.download_button(
            "Download CSV", lambda: as_csv(figure.table), f"{name}.csv", "text/csv", on_click="ignore"
        )
    note(
        f"{width / 96 * 2.54:.0f} × {height / 96 * 2.54:.0f} cm. The SVG can be edited, "
        "the PNG has 300 dots an inch, and the CSV is the figure's table."
    )


def _code(recipe: Recipe) -> None:
    if is_presenting():
        note("The code names the model's file and the filter, so it is not shown while names are hidden.")
        return
    workspace = current_workspace()
    try:
        saved = workspace.find(shown_model_id())
        # The workspace keeps edits and themes apart from a file of the user's, which then lacks them.
        is_at_hand = saved is None or (
            saved.is_link
            and not is_visitor()
            and stbtm.load(saved.path).digest == workspace.model(saved).digest
        )
    except stbtm.InputError as error:
        problem(error)
        return
    file = saved and (str(saved.path) if is_at_hand else safe_file_name(f"{saved.name}.stbtm"))
    st.code(recipe.script(file), wrap_lines=True)
    if not is_at_hand:
        note("Put ", strong(file), " beside the script. It holds the model with your edits and themes.")
        st.page_link(page("data"), label="Download it on the Data page", icon=":material/arrow_forward:")
