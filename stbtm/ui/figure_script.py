"""The script that makes a page's figure and table again."""

from collections.abc import Mapping
from typing import Any

from stbtm.model.filters import Filter

_LINE = 88


def figure_script(
    file: str | None,
    counting: str,
    filters: tuple[Filter, ...],
    figure: str,
    arguments: Mapping[str, Any],
) -> str:
    """`file` holds the model; None stands for the demo. Users' text gets in only as a literal."""
    imports = ["import stbtm" if file else "from stbtm.demo import demo_model"]
    steps = [f"model = stbtm.load({file!r})" if file else "model = demo_model()  # synthetic posts"]
    steps.append(f"model = model.counting({counting!r})")
    for chosen in filters:
        parts = _keywords(chosen)
        steps.append(_call("model = model.where", parts))
        if any(isinstance(each, Filter) for each in parts.get("exclude", ())):
            imports.append("from stbtm.model.filters import Filter")
    lines = [
        *dict.fromkeys(imports),
        "",
        *steps,
        _call(f"figure = model.plot.{figure}", arguments),
        f"figure.table.to_csv('{figure}.csv', index=False)",
        '# Images need: pip install "stbtm[images]"',
        f"figure.write_image('{figure}.svg')",
    ]
    return "\n".join(lines) + "\n"


def _keywords(chosen: Filter) -> dict[str, Any]:
    """Of `where`."""
    parts = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in chosen._asdict().items()
        if value != Filter._field_defaults[name]
    }
    if chosen.columns:
        parts["columns"] = {name: list(values) for name, values in chosen.columns}
    if chosen.exclude:
        parts["exclude"] = [*map(_exclusion, chosen.exclude)]
    return parts


def _exclusion(excluded: Filter) -> dict[str, Any] | Filter:
    """In a mapping each part leaves posts out by itself, so parts that must hold together stay a `Filter`."""
    parts = _keywords(excluded)
    return parts if Filter.of({"exclude": parts}).exclude == (excluded,) else excluded


def _call(start: str, keywords: Mapping[str, Any]) -> str:
    given = [f"{name}={value!r}" for name, value in keywords.items()]
    if len(line := f"{start}({', '.join(given)})") <= _LINE:
        return line
    return "\n    ".join([f"{start}(", *(f"{each}," for each in given)]) + "\n)"
