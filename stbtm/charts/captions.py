"""The words that the titles and notes of several figures share."""

from stbtm.charts.drawing import Source
from stbtm.charts.wording import counted
from stbtm.errors import InputError, advice

_SEE_TOPICS = advice("topics() lists them.", command="stbtm topics lists them.", page="Choose another.")


def subject(source: Source, topic: int) -> str:
    """A topic or theme, as a title names it."""
    if topic not in source.topic_ids.tolist():
        raise InputError(f"The model has no topic {topic!r}. {_SEE_TOPICS}")
    label = f"“{source.labels[topic]}”"
    return f"the theme {label}" if source.theme else f"topic {topic}, {label}"


def sample_size(source: Source) -> str:
    info = source.info
    authors = f" by {counted(info['authors'], 'author')}" if source.has_authors and info["authors"] else ""
    if source.theme:  # a theme may hold posts that have no topic
        return f"The data has {counted(info['posts'], 'post')}{authors}."
    return f"Counted: {info['counted_posts']:,} of {counted(info['posts'], 'post')}{authors}."


def require_times(source: Source) -> None:
    if not source.has_times:
        raise InputError(
            "These posts have no times, so they have no timeline. Fit a file with a column of times."
        )
