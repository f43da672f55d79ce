"""Find the columns that no usual name gives away, by their values and the words in their names.

A wrong guess is worse than none: values must bear a name out, and must be unmistakable without one.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise, takewhile

import numpy as np

from stbtm.reading.column_names import UNKNOWN
from stbtm.reading.column_values import CLOCK, FLAG, LINK, NESTED, NUMBER, Column
from stbtm.reading.coordinates import WKT_POINT

_OTHER_POST = ("retweet", "retweeted", "reply", "replied")
_HANDLE = r"^@?[^\s,;:/|#@()<>]{2,}(?:@[\w.-]+)?$"
_UNLIKE_A_WORD = (r"[_.]", r"\d", r"[a-z][A-Z]")
_NUMBERED_AUTHOR = r"(?i)^(?:user|author|account|anon|u)[_ -]?[\da-f]+$"
_LABEL = (
    r"(?i)(?:^|[_ -])(?:positive|negative|neutral|pos|neg|not|non|other|none|unknown|related|relevant|english|"
    r"democrat|republican|twitter|facebook|instagram|web|email|android|iphone)(?:$|[_ -])"
)
_SITE_FILE_OR_LOCALE = r"(?i)\.(?:com|org|net|gov|co|ly|uk|de|jpe?g|png|txt|csv|json)$|^[a-z]{2}[_-][a-z]{2}$"
_DECIMAL = r"^[-+−]?\d{1,3}[.,]\d+$|^0$"
_PAIR = r"^[\[(]?\s*-?\d{1,3}\.\d+\s*[,; ]\s*-?\d{1,3}\.\d+\s*[\])]?$"
_TIME_PARTS = ("year", "month", "day", "hour", "minute", "second")
_PROSE_WORDS = 4
_HOUR = 3600


class Guess:
    """Fills in `columns`, role → names, and says why in `reasons`. `doubts` has the equally likely columns."""

    def __init__(
        self, sample: Sequence[Column], columns: Mapping[str, list[str]], settled: Collection[str]
    ) -> None:
        """`settled` are the roles that the user or the format has decided."""
        self.columns, self._settled = dict(columns), settled
        self.reasons: dict[str, str] = {}
        self.doubts: dict[str, list[Column]] = {}
        self._sample = {column.name: column for column in sample}
        for find in (self._author, self._text, self._time, self._markers, self._point, self._id):
            find()

    def _held(self, *roles: str) -> list[Column]:
        return [self._sample[name] for role in roles for name in self.columns[role] if name in self._sample]

    def _free(self) -> list[Column]:
        taken = {
            name for role, names in self.columns.items() if role not in ("kind", "date") for name in names
        }
        return [column for name, column in self._sample.items() if name not in taken]

    def _is_open(self, *roles: str) -> bool:
        return not any(role in self._settled or self.columns[role] for role in roles)

    def _take(self, role: str, candidates: Sequence[Column], reason: str) -> None:
        if len(candidates) > 1:
            self.doubts[role] = list(candidates)
        elif candidates and self.columns[role][:1] != [candidates[0].name]:
            self.columns[role], self.reasons[role] = [candidates[0].name], reason

    @property
    def _writer(self) -> Column | None:
        return next(iter(self._held("user", "account")), None)

    def _author(self) -> None:
        if not self._is_open("user") or "account" in self._settled:
            return
        named = [c for c in self._free() if _names_an_author(c.says) and _is_short(c)]
        ids = [c for c in named if c.says_any("id") or c.mostly(NUMBER)]
        names = _prefer([c for c in named if c not in ids], _is_handle)
        if not self._writer and (len(ids := _unlike(ids)) == 1 or not names):
            self._take("account", ids, "its name says so")
        if account := self._writer:
            # Display names are shared, so only a handle is better than an id.
            names = [c for c in names if _is_handle(c) and account.follows(c)][:1]
        if named or account:
            self._take("user", _unlike(names), "it holds authors' names")
        else:
            self._unnamed_author()

    def _unnamed_author(self) -> None:
        free = self._free()
        texts = self._held("text") or [c for c in free if c.words >= _PROSE_WORDS]
        has_dates = any(c.is_date for c in free if not c.says)
        names = [c for c in free if _looks_like_authors(c, texts, has_dates)]
        names = _prefer(_prefer(names, lambda c: c.says_any("publisher", "name", "by", "from")), _is_handle)
        self._take("user", _unlike(names), "it holds short names like those of accounts")
        if not names and len(numbers := [c for c in free if not c.says and _looks_like_accounts(c)]) == 1:
            self._take("account", numbers, "it holds long numbers that repeat")

    def _text(self) -> None:
        has_profiles = any(column.says_any("profile") for column in self._sample.values())
        titles = [c for c in self._free() if c.says_any("title") and c.says_only("title", "post") and c.words]
        usual = self._held("text")
        if "text" not in self._settled and not any(map(_holds_posts, usual)):
            prose = [c for c in self._free() if _may_be_text(c, has_profiles, len(self._sample) == 1)]
            if self.columns["text"] and not any(len(c.values) > 2 and not c.words for c in usual):
                prose = [c for c in prose if c.says_only("text", "post")]  # only a better name beats it
            for is_better in (
                lambda c: not c.describes(self._writer),
                lambda c: not c.says_any("derived", *_OTHER_POST),
                lambda c: c.filled >= 0.2,
                lambda c: c.variety >= 0.1 or c.words >= _PROSE_WORDS,  # a "status" may be a label
                lambda c: c.says_any("text", "post"),
                lambda c: c.variety > 0.3,
                lambda c: c.says_only("text", "post"),
            ):
                prose = _prefer(prose, is_better)
            longest = max((c.words * c.filled for c in prose), default=0)
            prose = [c for c in prose if c.words * c.filled > longest / 2.5]
            if len(prose) > 1 and all(c.equals(prose[0]) > 0.5 for c in prose):
                prose = [max(prose, key=lambda c: c.words)]  # one text, whole and cut short
            self._take("text", prose, "it holds the longest prose")
        if self._is_open("text") and "text" not in self.doubts:
            headings = titles or [c for c in self._free() if c.says_any("title") and c.words >= _PROSE_WORDS]
            self._take("text", headings, "it holds titles, and there is no other text")
        elif self._is_open("title") and not any(c.says_any("derived") for c in usual):
            self._take("title", [*filter(_heads_one_post, titles)][:1], "it holds a title for each post")

    def _time(self) -> None:
        usual = self._held("time")[:1]
        by_name = {name.casefold(): c for name, c in self._sample.items() if name.casefold() in _TIME_PARTS}
        parts = [by_name[name].name for name in takewhile(by_name.__contains__, _TIME_PARTS)]
        clocks = [c for c in usual if c.mostly(CLOCK)]
        is_in_parts = len(parts) > 2 and by_name["year"].mostly(r"^\d{4}(\.0)?$")
        if is_in_parts and self.columns["time"] == parts[:1]:
            self.columns["time_parts"] = parts
            return
        if ("time" in self._settled and not clocks) or (clocks and self.columns["date"]):
            return
        others = [c for c in self._free() if _may_be_time(c)]
        dated = [c for c in usual + others if c.times and c not in clocks]
        if usual and not clocks and not len(usual[0].values):
            dated = [c for c in dated if _time_rank(c) > 1]
        dated = _prefer(dated, lambda c: not c.describes(self._writer))
        likely = [c for c in dated if c in usual or _time_rank(c) > 1 or _varies(c, self._writer)]
        if not likely:
            # Dates that cannot be read are then refused by name, and not lost in silence.
            unread = [c for c in others if c.is_date and _time_rank(c) > 1 and not usual]
            self._take("time", unread[:1], "it holds dates")
            if is_in_parts and self._is_open("time"):
                self._take("time", [by_name["year"]], "it holds years, beside columns of months and days")
                self.columns["time_parts"] = parts
            return
        if usual and usual[0] in likely:
            # Beside comments, "post_date" is of the post above them, and so repeats.
            likely = [c for c in likely if len(c.distinct) >= 0.8 * len(usual[0].distinct)]
        likely = _best(likely, lambda c: (_time_rank(c), c in usual, not c.mostly(NUMBER)))
        if all(_same_moments(likely[0], c) for c in likely[1:]):
            alike = [likely[0], *(c for c in dated if _same_moments(likely[0], c))]
            likely = [max(alike, key=lambda c: c.times[1:] if c.times else ())]
        first = likely[0].times
        if len(likely) == 1 and first and not first.has_clock:
            clocks = clocks or [c for c in others if c.says <= {"time", "made", "post"} and c.mostly(CLOCK)]
        if len(likely) == len(clocks) == 1 and first and not first.has_clock:
            self.columns["date"] = [likely[0].name]
            self._take("time", clocks, "it holds the clock times, beside a column of dates")
        elif "time" not in self._settled:
            is_exact = usual and first and first.has_zone
            self._take("time", likely, "it holds times in a known zone" if is_exact else "it holds dates")

    def _markers(self) -> None:
        if self._is_open("behavior"):
            acts = [c for c in self._free() if c.holds_acts]
            self._take("behavior", acts[:1], "it holds words such as retweet and reply")
        for role, done in (("retweet", "retweeted"), ("reply", "replied")):
            if role not in self._settled:
                marks = [c for c in self._free() if _is_flag(c, role, done) or _refers(c, role, done)]
                # Some tools give a post without a parent its own id as one.
                marks = [c for c in marks if not any(map(c.equals, self._held("id")))]
                handles = [c.name for c in marks if c.says_any("author") and not c.says_any("id")]
                self.columns[role] = [*self.columns[role], *(c.name for c in marks)]
                self.columns["addressees"] = [*self.columns["addressees"], *handles]

    def _point(self) -> None:
        if not self._is_open("lat_lon", "lon_lat", "coordinates") or not (
            self._is_open("lat") or self._is_open("lon")
        ):
            return
        found = {axis: self._held(axis) or self._named_degrees(axis) for axis in ("lat", "lon")}
        if any(axis in self._settled and not self.columns[axis] for axis in found):
            return
        if all(len(columns) == 1 for columns in found.values()):
            for axis, columns in found.items():
                self._take(axis, columns, "it holds degrees")
            return
        given, free = self._held("lat", "lon"), self._free()
        pairs = [
            pair
            for pair in pairwise(self._sample.values())
            if all(c in free + given and not c.says and c.mostly(_DECIMAL) for c in pair)
            and set(given) <= set(pair)
            and all(_within(c, -180, 180) and c.share(r"[.,]\d\d") > 0.5 for c in pair)
            and not any(_within(c, -1, 1) for c in pair)
        ]
        if len(pairs) == 1:
            # Hardly anyone posts from further south or north.
            lats = self._held("lat") or [
                c for c in pairs[0] if c not in given and (given or _within(c, -56, 72))
            ]
            if len(lats) == 1 or all(c.share(r"[.,]\d{3}") > 0.5 for c in lats):
                self._take("lat", lats, "it holds degrees that fit a latitude")
            if len(lats) == 1:
                self._take(
                    "lon", [c for c in pairs[0] if c not in lats], "it holds degrees beside the latitude"
                )
        elif not given:
            points = [
                c for c in free if c.says <= {"point", "post", "category", "lat", "lon"} and c.mostly(_PAIR)
            ] or [c for c in free if c.mostly(WKT_POINT)]
            self._take("coordinates", points if len(points) == 1 else [], "it holds pairs of degrees")

    def _named_degrees(self, axis: str) -> list[Column]:
        named = [c for c in self._free() if axis in c.says and c.says_only(axis, "point", "post", "category")]
        return [c for c in named if not len(c.values) or _within(c, -180, 180)]

    def _id(self) -> None:
        """Posts that share an id may be dropped as repeats, so it must be unique."""
        # Beside comments, "post_id" is of the post above them.
        if self._is_open("id") or (
            "id" not in self._settled and any(c.variety < 0.5 for c in self._held("id"))
        ):
            ids = [c for c in self._free() if c.says <= {"id", "post", "text"} and c.filled > 0.9]
            ids = [c for c in ids if (c.says_any("id") and c.variety > 0.95) or _looks_like_post_ids(c)]
            self._take("id", ids if len(ids) == 1 else [], "it holds another id in every row")


def _prefer(columns: list[Column], is_better: Callable[[Column], bool]) -> list[Column]:
    return _best(columns, lambda column: (is_better(column),))


def _best(columns: list[Column], rank: Callable[[Column], tuple]) -> list[Column]:
    if len(columns) < 2:
        return columns
    ranks = [*map(rank, columns)]
    return [column for column, own in zip(columns, ranks, strict=True) if own == max(ranks)]


def _unlike(authors: list[Column]) -> list[Column]:
    """Without those that only spell the first one's authors in another way."""
    authors = _prefer(authors, lambda c: c.filled > 0.5)
    return authors[:1] + [c for c in authors[1:] if not (c.follows(authors[0]) and authors[0].follows(c))]


def _names_an_author(says: frozenset[str]) -> bool:
    if says >= {"made", "by"}:
        return says <= {"made", "by", "name", "id"}
    if says & {"name", "id"}:
        says -= {"name", "id", "text", "profile"}  # "user_profile" and "author_text" are no names
    return "author" in says and says <= {"author", "post", "publisher", "by", "from"}


def _is_handle(column: Column) -> bool:
    return column.mostly(_HANDLE)


def _is_short(column: Column) -> bool:
    if not column.mostly(r"^.{1,64}$") or column.share(r"^(?:\S+\s+){4}") >= 0.3 or column.share(FLAG) == 1:
        return False
    return not (column.mostly(LINK) or column.mostly(NESTED) or column.is_date)


def _looks_like_authors(column: Column, texts: Sequence[Column], has_dates: bool) -> bool:
    """`has_dates` tells a headerless export, which has authors, from a list of labelled texts."""
    is_named = column.says_only("publisher", "name", "by", "from", "post") and column.says != {"post"}
    if not (is_named or column.says <= {UNKNOWN}) or column.filled < 0.5:
        return False
    if column.mostly(NUMBER) or not _is_short(column):
        return False
    if column.share(r"\pL") < 0.8 or column.share(_LABEL) >= 0.2 or column.mostly(CLOCK):
        return False
    if any(map(column.is_quoted_in, texts)):
        return False
    if column.mostly(r"^@\S+$") or column.mostly(_NUMBERED_AUTHOR):
        return True
    if is_named and column.variety < 0.95:
        return True
    if not _is_handle(column) or column.share(_SITE_FILE_OR_LOCALE) > 0.5:
        return False
    names = {name.casefold() for name in column.distinct.to_pylist()}
    written = " ".join(value for text in texts for value in text.values.to_pylist()).casefold()
    if len(names & {*re.findall(r"@(\w+)", written)}) >= max(3, len(names) / 10):
        return True
    # Labels are few, codes are of one length, and "topic_1" differs from "topic_2" only in its number.
    stems = {re.sub(r"\d+", "", name) for name in names}
    lengths = {*map(len, names)}
    if len(stems) < 3 or len(lengths) < 2:
        return False
    styles = [column.share(style) for style in _UNLIKE_A_WORD]
    is_irregular = sum(styles) >= 0.25
    if len(stems) < max(4, min(30, len(column.values) / 3)):
        # One hand writes all labels in one style, but people choose their own handles.
        is_mixed = sum(0.1 < share < 0.8 for share in styles) > 1
        return max(lengths) <= 20 and (is_mixed or (has_dates and not column.says and sum(styles) > 0.5))
    if column.says == {UNKNOWN}:
        return is_irregular and column.variety < 0.9
    return is_irregular or len(names) >= 100


def _looks_like_accounts(column: Column) -> bool:
    """Counts have small numbers among them, and postal codes have five digits."""
    return (
        column.mostly(r"^\d{6,19}$")
        and len(column.distinct) > 3
        and column.variety < 0.9
        and not column.times
    )


def _looks_like_post_ids(column: Column) -> bool:
    return column.variety > 0.95 and column.mostly(r"^['\"]?\d{17,19}['\"]?$")


def _holds_posts(column: Column) -> bool:
    """And neither a rare remark nor a label such as "photo"."""
    return column.filled >= 0.2 and (column.words >= 2 or (column.words > 0 and column.variety > 0.3))


def _may_be_text(column: Column, has_profiles: bool, is_alone: bool) -> bool:
    if column.says_any("title", "profile", "id") or (column.says_any("description") and has_profiles):
        return False
    if not column.says_any("text") and (
        column.says_any("category", "name")
        or (column.says_any("author", "publisher") and "post" not in column.says)
    ):
        return False
    least = 2 if is_alone or column.says_any("text", "post") else _PROSE_WORDS
    return column.words >= least and (column.variety >= 0.1 or is_alone or column.says_only("text", "post"))


def _heads_one_post(title: Column) -> bool:
    """An article's title repeats over its comments. One stand-in, such as "Comment", may fill many rows."""
    counts = np.sort(title.counts)[:-1]
    return title.variety == 1 or bool(len(counts) > 0 and len(counts) >= 0.7 * counts.sum())


def _may_be_time(column: Column) -> bool:
    is_of_author = column.says_any("author", "publisher", "profile") and not column.says_any("post")
    if is_of_author or column.says_any("handled", "id", *_OTHER_POST):
        return False
    return not column.says or column.says_any("time", "made") or not column.mostly(NUMBER)


def _time_rank(column: Column) -> int:
    """3 for "publish_date", 2 for "date", 1 for "review_date" and 0 for a name that says nothing."""
    if column.says_only("time", "made", "post", "text"):
        return 2 if column.says == {"time"} else 3
    return int(column.says_any("time", "made"))


def _varies(times: Column, author: Column | None) -> bool:
    return (
        (len(times.distinct) > 1 or len(times.values) == 1)
        and times.filled > 0.5
        and not times.describes(author)
    )


def _same_moments(one: Column, other: Column) -> bool:
    """Whether they differ only by a zone, or in that one leaves out the clock."""
    if not one.times or not other.times:
        return False
    gaps = np.abs(one.times.seconds - other.times.seconds)[~np.isnan(one.times.seconds)]
    if not (one.times.has_clock and other.times.has_clock):
        return bool((gaps < 38 * _HOUR).mean() >= 0.95)
    return bool(((gaps <= 14 * _HOUR) & ((gaps + 60) % (_HOUR / 4) < 120)).mean() >= 0.95)


def _is_flag(column: Column, act: str, done: str) -> bool:
    """A bare "retweeted" says that others have retweeted the post."""
    is_named = act in column.says or {done, "is"} <= column.says
    return is_named and column.says_only(act, done, "is", "post") and column.share(FLAG) == 1


def _refers(column: Column, act: str, done: str) -> bool:
    """To the post or author that was retweeted or answered. "reply_id" may list the answers instead."""
    if column.says == {"replied"} == {done}:  # a bare "parent", which in a survey is yes or no
        return column.share(r"^\S{6,}$") >= 0.5 and column.share(r"[\d_]|[a-z][A-Z]") >= 0.5
    points_back = column.says_any(done) or (act in column.says and (act == "retweet" or "to" in column.says))
    parts = ("to", "from", "id", "author", "name")
    is_named = column.says_any(*parts) and column.says_only(act, done, "is", "post", "text", *parts)
    return points_back and is_named and not column.share(r"^\[?\{")


def _within(column: Column, low: float, high: float) -> bool:
    degrees = column.degrees
    return len(degrees) > 0 and bool(((degrees >= low) & (degrees <= high)).mean() >= 0.98)
