"""Figures that the researcher keeps for the report. `stbtm.publishing` makes and draws them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stbtm.errors import InputError
from stbtm.model.edits import Edits
from stbtm.model.filters import Filter

_HOLD_TOPICS = ("topic", "topics", "of")


class Outdated(InputError):
    """What a pin is about has changed. Its message names nothing private."""


class Pin(NamedTuple):
    figure: str  # its name in `Model.plot`
    arguments: Mapping[str, Any]
    filters: tuple[Filter, ...]
    counting: str
    caption: str
    splits: int  # how many the model had when it was pinned
    themes: tuple[str, ...]  # those that it names

    @classmethod
    def read(cls, saved: dict[str, Any]) -> "Pin":
        filters = tuple(map(_read_filter, saved["filters"]))
        figure, counting, caption = (str(saved[name]) for name in ("figure", "counting", "caption"))
        splits, themes = int(saved["splits"]), tuple(map(str, saved["themes"]))
        return cls(figure, dict(saved["arguments"]), filters, counting, caption, splits, themes)

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"filters": [*map(_filter_as_json, self.filters)]}

    def arguments_after(self, edits: Edits) -> dict[str, Any]:
        """A topic is followed into a merge. A caption cannot speak for a topic that is now hidden or split."""
        split = {step.topics[0] for step in edits.splits[self.splits :]}

        def followed(topic: Any) -> Any:
            if isinstance(topic, list):
                return [*dict.fromkeys(map(followed, topic))]
            if type(topic) is not int or not 0 <= topic < edits.topics:
                return topic
            if (into := int(edits.into[topic])) in edits.hidden:
                raise Outdated(f"Topic {into} is hidden.")
            if split & {topic, into}:
                raise Outdated(f"Topic {topic} was split after the figure was pinned.")
            return into

        for chosen in self.filters:
            followed([*chosen.topics])
        return {
            name: followed(value) if name in _HOLD_TOPICS else value for name, value in self.arguments.items()
        }


def _filter_as_json(chosen: Filter) -> dict[str, Any]:
    return chosen._asdict() | {"exclude": [*map(_filter_as_json, chosen.exclude)]}


def _read_filter(saved: dict[str, Any]) -> Filter:
    excluded = [*map(_read_filter, saved["exclude"])]
    return Filter.of(saved | {"columns": dict(saved["columns"]), "exclude": excluded})
