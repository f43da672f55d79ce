"""The recipe's text patterns: `(a|b)` picks one alternative and `{name}` inserts another pattern."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple


class Slot(NamedTuple):
    name: str


class Choice(NamedTuple):
    alternatives: list[list["str | Slot | Choice"]]


def expand(pattern: str, slots: Mapping[str, str], random: Callable[[], float]) -> str:
    """One text that the pattern allows. `random` draws from [0, 1)."""
    pieces: list[str] = []

    def write(part: Slot | Choice) -> None:
        options = (_parse(slots[part.name]) if isinstance(part, Slot) else part).alternatives
        for inner in options[int(random() * len(options))]:
            if isinstance(inner, str):
                pieces.append(inner)
            else:
                write(inner)

    write(_parse(pattern))
    return "".join(pieces)


@cache
def _parse(pattern: str) -> Choice:
    return _parse_choice(iter(re.findall(r"[(|)]|\{\w+\}|[^(|){]+", pattern)))


def _parse_choice(tokens: Iterator[str]) -> Choice:
    alternatives: list[list[str | Slot | Choice]] = [[]]
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            alternatives.append([])
        elif token == "(":
            alternatives[-1].append(_parse_choice(tokens))
        else:
            alternatives[-1].append(Slot(token[1:-1]) if token.startswith("{") else token)
    return Choice(alternatives)
