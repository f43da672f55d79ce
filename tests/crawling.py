"""Walks through a page's views by trying the widgets that it meets, so a new view is covered without being listed."""

import base64
import re
import time
from functools import partial

import numpy as np
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1.element_tree import Widget

from stbtm.ui.figure_dialog import export_button

# These change the workspace, or leave the page. The files that "Make" writes are read by tests of their own.
NOT_PRESSED = re.compile(
    "Cancel|Delete|Discard|Explore|Export$|Fit|Hide|Make|Merge|Open$|Refit|Remove|Rename|Undo|Use another"
)
MOST_OPTIONS = 8  # of a longer list, the first and the last are tried


class Crawler:
    def __init__(self, visit, workspace, monkeypatch, presses_buttons=True):
        self.presses_buttons = presses_buttons
        self.visit, self.workspace, self.tried = visit, workspace, set()
        self.figures = {}  # of the latest view: what each Export button would open

        def recorded(name, source):
            self.figures[name] = source
            export_button(name, source)

        monkeypatch.setattr("stbtm.ui.figures.export_button", recorded)

    def views(self, page, **query):
        """The steps that lead to each view, and the app as it shows it."""
        return self._walk(self.visit(page, **query), (page,))

    def _walk(self, app, steps):
        while self.workspace.jobs.busy() or app.get("progress"):
            time.sleep(0.05)
            if not self.workspace.jobs.busy():
                app.run()
        assert not app.exception, steps
        yield steps, app
        self.figures.clear()
        new = {name: values for name, (_, values) in controls_of(app).items() if name not in self.tried}
        new = {name: values for name, values in new.items() if self.presses_buttons or name[0] != "button"}
        self.tried |= new.keys()
        for name, values in reversed(new.items()):  # those at the top may replace what lies below
            for value in values:
                if self._use(app, name, value) and (value is not values[-1] or name[0] == "button"):
                    yield from self._walk(app, (*steps, (name, value)))

    def _use(self, app, name, value):
        if (control := controls_of(app).get(name)) is None:
            self.tried.discard(name)  # for when it is met again
            return False
        control[0](value)
        app.run()
        return True


def controls_of(app):
    """For each widget, how to set it and the values to try. The last puts it back as it was."""
    controls = {}
    for node in app.main:
        if node.type == "tab_container" and node.proto.tab_container.id:  # tabs that are drawn when opened
            key = node.proto.tab_container.id.split("-", 2)[2]
            labels = [tab.label for tab in node.children.values()]
            controls["tabs", key] = (
                (lambda label, key=key: app.session_state.__setitem__(key, label)),
                [*labels[1:], labels[0]],
            )
        if node.type == "expander" and node.proto.id:  # likewise
            key = node.proto.id.split("-", 2)[2]
            controls["expander", key] = partial(app.session_state.__setitem__, key), [True, False]
        if not isinstance(node, Widget) or node.disabled or str(node.key).startswith(("present", "filter")):
            continue
        name = node.type, node.label
        if node.type == "button" and not NOT_PRESSED.match(node.label):
            controls[name] = (lambda _, node=node: node.click()), [None]
        elif node.type in ("toggle", "checkbox"):
            controls[name] = node.set_value, [not node.value, node.value]
        elif node.type == "text_input":
            controls[name] = node.set_value, ["surf", node.value]
        elif node.type in ("button_group", "radio", "selectbox", "select_slider"):
            controls[name] = options_of(node)
    return controls


def options_of(node):
    """AppTest knows the options only as they are shown, so they are sent as a browser would."""

    def pick(option):
        state = WidgetState(id=node.id)
        if node.type not in ("selectbox", "radio"):
            state.string_array_value.data[:] = [option] if option else []
        elif option:
            state.string_value = option
        node.__class__ = type("Picked", (type(node),), {"_widget_state": state})

    state = node._widget_state
    shown = [*state.string_array_value.data, state.string_value][0]
    options = [option for option in node.options if option != shown]
    return pick, [*(options if len(options) <= MOST_OPTIONS else [options[0], options[-1]]), shown]


def content_of(app):
    """All that it sends to the browser, an open dialog included."""
    protos = "\n".join(str(node.proto) for node in app if hasattr(node, "proto"))
    protos = re.sub(r'(?m)^ *id: ".*', "", protos)  # a widget's key is not shown
    specs = "".join(chart.proto.spec for chart in app.get("plotly_chart"))
    tables = [table.value.to_csv() for table in (*app.dataframe, *app.table)]
    return "\n".join([protos, numbers_in(specs), *tables, str(app.query_params)])


def numbers_in(specs):
    """Plotly packs them."""
    packed = re.findall(r'"dtype": ?"(f[48])", ?"bdata": ?"([^"]*)"', specs.replace(r"\u002f", "/"))
    return "\n".join([str(np.frombuffer(base64.b64decode(data), kind).tolist()) for kind, data in packed])
