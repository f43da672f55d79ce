"""How names, shares and times are written, in charts and sentences alike."""

import pandas as pd


def topic_name(topic: int, label: str) -> str:
    return f"{topic} · {label}"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip(" ,") + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def posts_by(posts: int, authors: float) -> str:
    """A shared copy does not know its authors."""
    return counted(posts, "post") + ("" if pd.isna(authors) else f" by {counted(int(authors), 'author')}")


def posts_with_a_topic(posts: int, in_shares: int) -> str:
    """A repeat may have a topic and still not be among the posts that shares are made of."""
    return counted(posts, "post") + ("" if in_shares == posts else f", {in_shares:,} counted")


def percent(share: float) -> str:
    if pd.isna(share):
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def moment(time: pd.Timestamp, date_only: bool = False) -> str:
    return f"{time.day} {time:%b %Y}" + ("" if date_only else f"{time:, %H:%M %Z}")


def period_name(start: pd.Timestamp, unit: str) -> str:
    if unit == "month":
        return f"{start:%b %Y}"
    return ("week of " if unit == "week" else "") + moment(start, date_only=unit != "hour")


def left_off(posts: int) -> str:
    return f"The timeline leaves out {counted(posts, 'post')} with an impossible date, such as 1 Jan 1970."
