"""A whole collection of posts, as integer arrays."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.periods import Periods, assign_periods, is_date_only, local_times
from stbtm.corpus.places import Places, assign_places
from stbtm.corpus.repeats import Status, author_groups
from stbtm.corpus.tokens import PlaceWords, Tokens
from stbtm.corpus.vectors import Vectors
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.errors import InputError, advice
from stbtm.reading.side_tables import as_handles

_SEE_PLACES = advice(
    "place_topics() lists them.", command="Export the table of places to list them.", page="Choose another."
)


@dataclass(frozen=True)
class Corpus:
    """Every array but `joined_author` has one entry for each input post, in order."""

    vocabulary: Vocabulary
    tokens: Tokens
    author: np.ndarray  # into author_names; -1 where there is none
    author_names: pd.Index
    targets: Tokens  # whom each post replies to, retweets or mentions, as positions in handles
    other_handles: pd.Index  # of targets that are not authors
    behavior: np.ndarray  # into behaviors
    behaviors: tuple[str, ...]
    time: np.ndarray  # datetime64[us], UTC
    date_only: np.ndarray  # the post has no clock, and `time` is the start of its day in the periods' zone
    places: Places
    periods: Periods
    status: np.ndarray  # repeats.Status
    vectors: Vectors | None = None  # None where the topics go by words alone
    encoder_note: str = ""  # what the user should know of that
    # As in `Repeats`. None in format 1, in a shared copy and with `keep_repeats`: ask `model.repeats` for groups.
    repeat_group: np.ndarray | None = None
    joined_author: np.ndarray | None = None
    place_words: PlaceWords = field(default_factory=PlaceWords)  # not in `tokens`, but numbered alike

    @property
    def posts(self) -> int:
        return self.tokens.posts

    @property
    def off_timeline(self) -> int:
        """How many posts have an impossible date."""
        return int(np.count_nonzero(~np.isnat(self.time) & (self.periods.of_post < 0)))

    @cached_property
    def author_group(self) -> np.ndarray:
        return author_groups(self.author, self.joined_author)

    @property
    def is_retweet(self) -> np.ndarray:
        return np.array([name == "retweet" for name in self.behaviors])[self.behavior]

    @cached_property
    def is_repeat(self) -> np.ndarray:
        """Set aside as a repeat or a copy, and no retweet. By default these posts are not counted."""
        return (self.status >= Status.OWN_REPEAT.value) & ~self.is_retweet

    @cached_property
    def handles(self) -> pd.Index:
        """The authors, under their own ids, and then the other accounts that posts name."""
        return self.author_names.append(self.other_handles)

    @property
    def sizes(self) -> Sizes:
        counts = map(len, (self.author_names, self.places.table, self.periods.starts, self.behaviors))
        return Sizes(self.vocabulary.size, *counts)

    @property
    def observations(self) -> Observations:
        return Observations(
            self.tokens, self.author, self.places.of_post, self.periods.of_post, self.behavior
        )

    def written(self, rows: np.ndarray | None = None) -> Tokens:
        """The words of those posts, or of all, with their place words."""
        if rows is None:
            return self.place_words.put_back(self.tokens)
        return self.place_words.take(rows).put_back(self.tokens.take(rows))

    def behavior_id(self, behavior: str) -> int:
        if behavior not in self.behaviors:
            known = ", ".join(self.behaviors)
            raise InputError(f"The behavior {behavior!r} is not in this data. It has: {known}.")
        return self.behaviors.index(behavior)

    def place_id(self, place: str) -> int:
        """The row of a place, given by its id or its name."""
        table = self.places.table
        rows = np.flatnonzero((table["place"] == place) | (table["name"] == place))
        if len(rows) == 0:
            raise InputError(f"The model has no place {place!r}. {_SEE_PLACES}")
        return int(rows[0])

    def encode(self, posts: pd.DataFrame) -> Observations:
        """New posts, numbered as this corpus numbers things."""
        if self.vocabulary.segmenter.known and self.vocabulary.note:
            warnings.warn(self.vocabulary.note, stacklevel=2)
        tokenizer = self.vocabulary.tokenizer(keep_handles=True)
        tokens = tokenizer.encode(arrow_text(posts["text"]))
        return Observations(
            tokens.renumber(self.vocabulary.ids(tokenizer.words)),
            self.author_names.get_indexer(posts["user"]),
            assign_places(self.places, posts["lat"].to_numpy(), posts["lon"].to_numpy(), posts["place"]),
            assign_periods(self.periods, local_times(posts, self.periods.timezone)),
            pd.Index(self.behaviors).get_indexer(posts["behavior"].astype("str")),
        )

    def encode_targets(self, posts: pd.DataFrame) -> Tokens:
        targets, handles = split_targets(posts["targets"])
        return targets.renumber(self.handles.get_indexer(handles))


def split_targets(targets: pd.Series) -> tuple[Tokens, pd.Index]:
    """The column of handles, as positions in the distinct ones returned beside it."""
    lists = pc.ascii_split_whitespace(arrow_text(targets))
    encoded = lists.flatten().dictionary_encode()
    handles = pd.Index(encoded.dictionary.to_pandas(), dtype="str")
    tokens = Tokens(lists.offsets.to_numpy().astype(np.int64), encoded.indices.to_numpy())
    return tokens.where((handles != "")[tokens.words]), handles


def utc_times(posts: pd.DataFrame) -> np.ndarray:
    """Missing where a post has no clock."""
    return posts["time"].mask(is_date_only(posts)).dt.tz_convert(None).to_numpy("datetime64[us]")


def arrow_text(column: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(column, pa.large_string())).combine_chunks()


def as_handle(user: str) -> str:
    """A typed account, as the posts table spells it."""
    return as_handles(pd.Series([str(user)])).fillna("").item()
