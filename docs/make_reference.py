"""Writes the reference from the docstrings and the commands' help: python docs/make_reference.py"""

import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import typer

import stbtm
import stbtm.cli
import stbtm.evaluation
from stbtm.plotting import FIGURES

FOLDER = Path(__file__).with_name("reference")
_MADE = "<!-- Made by docs/make_reference.py. Edit the docstring or the help, and run it. -->"
# The package that a verb or a figure comes from → its heading.
_PARTS = {
    "model": "Choosing posts",
    "topics": "Topics",
    "themes": "Themes and checks",
    "comparing": "Comparing groups",
    "bursts": "Bursts and timelines",
    "places": "Places",
    "locate": "Locating",
    "people": "People",
    "behavior": "Behavior",
    "evaluation": "Evaluation",
    "publishing": "Pinned figures",
}
_OTHER = "The model"

Function = Callable[..., Any]


def model_verbs() -> dict[str, Function]:
    """What a model inherits from its selection is public only if it has an example."""
    members = {name: member for name, member in inspect.getmembers(stbtm.Model) if name[0] != "_"}
    functions = {name: getattr(member, "fget", member) for name, member in members.items()}
    return {
        name: function
        for name, function in functions.items()
        if inspect.isfunction(function) and (name in vars(stbtm.Model) or ">>>" in (function.__doc__ or ""))
    }


def functions_of(module: Any) -> dict[str, Function]:
    found = {name: getattr(module, name) for name in module.__all__}
    return {name: each for name, each in found.items() if inspect.isfunction(each)}


def python_page() -> Iterator[str]:
    yield "# Python"
    yield (
        "Every call that gives a table gives a pandas DataFrame. A model never changes: edits and filters give a new "
        "one. Bad input raises `stbtm.InputError`, whose message names the cause. In the examples, `model` is the "
        "synthetic demo, from `stbtm.demo.demo_model()`."
    )
    parts = {
        "Reading and fitting": _named("stbtm", functions_of(stbtm)),
        **_by_part(_named("model", model_verbs())),
        "Evaluation": _named("stbtm.evaluation", functions_of(stbtm.evaluation)),
    }
    yield from _entries(parts)


def figures_page() -> Iterator[str]:
    yield "# Figures"
    yield "Each gives a plotly figure with its `table`. `stbtm plot` and `pin` take the same names and arguments."
    yield from _entries(_by_part(_named("model.plot", FIGURES)))


def _named(owner: str, functions: dict[str, Function]) -> dict[str, Function]:
    return {f"{owner}.{name}": functions[name] for name in sorted(functions)}


def _by_part(functions: dict[str, Function]) -> dict[str, dict[str, Function]]:
    parts: dict[str, dict[str, Function]] = defaultdict(dict)
    for name, function in functions.items():
        is_chosen = not function.__module__.startswith("stbtm.model.") or "selection" in function.__module__
        parts[_PARTS.get(function.__module__.split(".")[1], _OTHER) if is_chosen else _OTHER][name] = function
    return {heading: parts[heading] for heading in (_OTHER, *_PARTS.values()) if heading in parts}


def _entries(parts: dict[str, dict[str, Function]]) -> Iterator[str]:
    links = {part: ", ".join(map(_link, functions)) for part, functions in parts.items()}
    yield _table(("For", "Call"), list(links.items()))
    for part, functions in parts.items():
        yield f"## {part}"
        for name, function in functions.items():
            yield f"### {name}"
            yield f"```text\n{_usage(name, function)}\n```"
            yield from _docstring(function)


def _link(name: str) -> str:
    return f"[{name.rpartition('.')[2]}](#{name.replace('.', '')})"


def _usage(name: str, function: Function) -> str:
    if isinstance(getattr(stbtm.Model, name.removeprefix("model."), None), property):
        return name
    parameters = list(inspect.signature(function).parameters.values())[name.startswith("model.") :]
    bare = [
        each.replace(annotation=each.empty, default=None if callable(each.default) else each.default)
        if each.default is not each.empty
        else each.replace(annotation=each.empty)
        for each in parameters
    ]
    return textwrap.fill(f"{name}{inspect.Signature(bare)}", 100, subsequent_indent="    ")


def _docstring(function: Function) -> Iterator[str]:
    summary, *sections = re.split(r"\n+(\w+)\n-+\n", inspect.getdoc(function) or "")
    yield summary
    for heading, text in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Parameters":
            pairs = re.findall(r"^(\S.*)\n((?: +.*\n?)+)", text, re.MULTILINE)
            yield _table(("Parameter", "Meaning"), [(f"`{names}`", meaning) for names, meaning in pairs])
        elif heading == "Example":
            yield f"```pycon\n{text}\n```"
        else:
            yield f"**{heading}:** {text}"


def commands(group: Any = None, name: str = "stbtm") -> Iterator[tuple[str, Any]]:
    for own, command in (group or typer.main.get_command(stbtm.cli.app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {own}")
        else:
            yield f"{name} {own}", command


def command_line_page() -> Iterator[str]:
    yield "# Command line"
    yield (
        "`stbtm COMMAND --help` prints the same. Results go to standard output in UTF-8, and progress to standard "
        "error. Bad input gives one message and exit status 1. As CSV, a text that a spreadsheet would run as a "
        "formula gets an apostrophe before it; JSON keeps it as it is."
    )
    listed = dict(commands())
    options = {
        name: [_option(each, typer.Context(command)) for each in command.params]
        for name, command in listed.items()
    }
    links = {name: f"[{name}](#{name.replace(' ', '-')})" for name in listed}
    yield _table(
        ("Command", "Does"), [(links[name], _help(each).split("\n\n")[0]) for name, each in listed.items()]
    )
    every = [row for rows in options.values() for row in rows]
    common = [row for row in dict.fromkeys(every) if every.count(row) > 4 and row[0].startswith("`--")]
    yield "## Common options"
    yield _table(("Option", "Meaning", "Default"), common)
    for name, command in listed.items():
        yield f"## {name}"
        yield _help(command)
        if own := [row for row in options[name] if row not in common]:
            yield _table(("Argument or option", "Meaning", "Default"), own)
        if shared := [row[0] for row in options[name] if row in common]:
            yield f"Also {', '.join(shared)}."


def _help(command: Any) -> str:
    return inspect.cleandoc(command.help or "").replace("\b\n", "")


def _option(parameter: Any, context: typer.Context) -> tuple[str, str, str]:
    is_argument = parameter.param_type_name == "argument"
    names = [parameter.name.upper()] if is_argument else [*parameter.opts, *parameter.secondary_opts]
    written, _ = parameter.get_help_record(context)
    choices = re.search(r"[\w-]+(\|[\w-]+)+", written)
    meaning = (parameter.help or "") + (f" One of {choices[0].replace('|', ', ')}." if choices else "")
    default = getattr(parameter.default, "value", parameter.default)
    is_shown = default not in (None, "") and not isinstance(default, bool)
    return f"`{' / '.join(names)}`", meaning, "required" if parameter.required else str(default) * is_shown


def _table(head: tuple[str, ...], rows: list[Any]) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))


def pages() -> dict[Path, str]:
    made = {"python": python_page(), "figures": figures_page(), "command-line": command_line_page()}
    return {FOLDER / f"{name}.md": "\n\n".join([_MADE, *blocks]) + "\n" for name, blocks in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
