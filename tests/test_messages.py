"""No page speaks Python, and advice names only controls and flags that exist."""

import ast
import pickle
import re
from pathlib import Path

import pytest
import typer.main

from stbtm import cli, errors
from stbtm.errors import InputError, advice, reworded

ROOT = Path(__file__).parents[1]
SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
    for folder in ("stbtm", "pages")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
# What these say reaches no page. The server speaks to the terminal that starts it.
NO_PAGE = ("stbtm/commands/", "stbtm/cli.py", "stbtm/cluster/", "stbtm/notebook.py", "stbtm/ui/server.py")
FLAG = r"(?<![\w-])--[a-z][a-z-]*"
CODE = re.compile(
    rf"\w=|\w\(\)|\b[a-z]+_[a-z_]{{2,}}\b|`\w+`|\b(Model|model|stbtm|plot)\.[a-z]|\b(True|False)\b|{FLAG}"
)
SENTENCE = re.compile(r"[a-z]{2,} [a-z]{2,}|\b(Use|Set|Give|Add|See|Try) ")
NO_PROSE = re.compile(
    r"</?[a-z!]+[ >]|=>|^from \S+ import |^[^A-Z,:;]*[^.]$"
)  # markup, scripts, and lists of fields


def sentences(node):
    """The texts under a node, without docstrings, advice and errors that no page shows."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Call(
            ast.Name("advice" | "CallError" | "TypeError" | "ValueError")
        ):
            return
        case ast.Constant(str(text)):
            pass
        case ast.JoinedStr(parts):
            text = "".join(part.value if isinstance(part, ast.Constant) else "…" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from sentences(child)
            return
    if SENTENCE.search(text) and not NO_PROSE.search(text):
        yield text


def speaks_python(tree):
    return [text for text in sentences(tree) if CODE.search(text)]


def all_advice(interface):
    return [
        ast.literal_eval(keyword.value)
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "advice"
        for keyword in node.keywords
        if keyword.arg == interface
    ]


def test_no_sentence_that_a_page_can_show_speaks_python():
    shown = {name: tree for name, tree in SOURCES.items() if not name.startswith(NO_PAGE)}
    found = [f"{name}: {text}" for name, tree in shown.items() for text in speaks_python(tree)]
    assert not found, "Put the keyword in an `advice`, or raise a `CallError`:\n" + "\n".join(found)


@pytest.mark.parametrize(
    "mend",
    ["Use columns={{...}}.", "Set day_first.", "Use method='best'.", "pins() lists them.", "Add --thorough."],
)
def test_the_search_finds_a_new_case(mend):
    assert speaks_python(ast.parse(f'raise InputError(f"{{name}} is wrong. {mend}")'))
    assert speaks_python(ast.parse(f'_MEND = "{mend}"'))
    assert not speaks_python(ast.parse(f'_MEND = advice("{mend}", command="", page="")'))


def test_advice_for_pages_names_controls_that_exist():
    labels = {
        node.value
        for name, tree in SOURCES.items()
        if name.startswith(("stbtm/ui/", "pages/")) or name.endswith("figures.py")
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
    }
    named = {label for text in all_advice("page") for label in re.findall("“(.*?)”", text)}
    assert named and named - labels == set()
    assert [text for text in all_advice("page") if CODE.search(text)] == []


def test_advice_for_the_command_line_names_flags_that_exist():
    def flags(command):
        for parameter in command.params:
            yield from (*parameter.opts, *parameter.secondary_opts)
        for each in getattr(command, "commands", {}).values():
            yield from flags(each)

    named = {flag for text in all_advice("command") for flag in re.findall(FLAG, text)}
    assert named and named - set(flags(typer.main.get_command(cli.app))) == set()


def test_advice_is_reworded_after_being_quoted_and_sent(monkeypatch):
    monkeypatch.setattr(errors, "_REWORDINGS", {})
    mend = advice("Set size=2.", command="Add --size 2.", page="")
    error = pickle.loads(pickle.dumps(InputError(f"a.csv: {InputError(f'It is small. {mend}')}")))
    assert str(error) == "a.csv: It is small. Set size=2."
    assert reworded(error, "command") == "a.csv: It is small. Add --size 2."
    assert reworded(error, "page") == "a.csv: It is small."
