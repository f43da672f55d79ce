"""The public verbs. The work is done in the packages above."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from stbtm.behavior.models import behavior_entropy, behavior_splits
from stbtm.behavior.tables import behavior_table, behavior_topics
from stbtm.bursts.tables import burst_places, burst_posts, bursts
from stbtm.bursts.timeline import timeline
from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.cluster.fitting import fit_on_cluster
from stbtm.comparing.effects import effects
from stbtm.comparing.shares import means, shares
from stbtm.comparing.wording import wording
from stbtm.corpus.build import CorpusSettings
from stbtm.locate.locator import Locator
from stbtm.locate.tables import as_queries, locate
from stbtm.locate.training import fit_locator
from stbtm.meaning.embedding import check_embeddings
from stbtm.model.fitting import fit_batches
from stbtm.model.labels import LabelFacts
from stbtm.model.memory import require_room_to_read
from stbtm.model.saved import load_model, save_model
from stbtm.model.selection import Selection
from stbtm.model.settings import as_words, check_whole, choose_settings, with_encoder
from stbtm.model.splits import Splits
from stbtm.model.summary import summarize
from stbtm.notebook import shown_progress, summary_html
from stbtm.overwriting import mark_of
from stbtm.people.comparisons import behavior_authors, similar_authors, topic_authors
from stbtm.people.recommend import behavior_indices, recommend, with_follows, without_follows
from stbtm.people.recommender import Recommender
from stbtm.people.tables import (
    author_behaviors,
    author_places,
    author_posts,
    author_timeline,
    author_topics,
    authors,
)
from stbtm.places.profile import place_behaviors, place_posts, place_profile, place_words
from stbtm.places.tables import leading_places, place_topics, topic_drivers, topic_places, topic_spread
from stbtm.preparing import PREPARED, prepared
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.publishing.pinning import pin, pins, unpin
from stbtm.reading import read_batches
from stbtm.reading.containers import source_files
from stbtm.reading.every_row import posts_by_row
from stbtm.reading.files import explained
from stbtm.reading.ledger import LEFT_OUT, Ledger
from stbtm.reading.texts import as_source
from stbtm.reading.verdicts import warn_of_losses
from stbtm.refitting import refit
from stbtm.sampling.checkpoints import SECONDS_APART, choose_checkpoints
from stbtm.sampling.estimates import Run
from stbtm.themes.as_topic import takes_themes, with_topic_option
from stbtm.themes.checks import checks, labels_needed
from stbtm.themes.labelling import coded_posts, to_label, with_labels, without_last_label
from stbtm.themes.tables import theme_posts, themes
from stbtm.themes.theme import Theme, with_theme, without_theme
from stbtm.topics.comparison import compare
from stbtm.topics.editing import hide, merge, rename, show, undo
from stbtm.topics.posts import random_posts, typical_posts
from stbtm.topics.repeats import repeat_authors, repeat_posts, repeat_timeline, repeats
from stbtm.topics.search import search, search_posts, similar_posts
from stbtm.topics.splitting import split
from stbtm.topics.tables import post_topics, topic_map, topic_table, transform
from stbtm.topics.words import background_words, distinctive_words, phrases, top_words

if TYPE_CHECKING:
    from stbtm.plotting import Plot


@takes_themes
class Model(Selection):
    """A fitted topic model. Get one from `fit` or `load`."""

    info = property(summarize)
    save = save_model
    _repr_html_ = summary_html

    topics = topic_table
    top_words = top_words
    post_topics = post_topics
    typical_posts = typical_posts
    random_posts = random_posts
    topic_map = topic_map
    distinctive_words = distinctive_words
    background_words = background_words
    phrases = phrases
    search = search
    search_posts = search_posts
    similar_posts = similar_posts
    compare = with_topic_option(compare)
    shares = shares
    means = means
    effects = effects
    wording = wording
    repeats = repeats
    repeat_timeline = repeat_timeline
    repeat_authors = repeat_authors
    repeat_posts = repeat_posts
    behaviors = with_topic_option(behavior_table)
    behavior_topics = behavior_topics
    timeline = timeline
    burst_posts = burst_posts
    burst_places = burst_places
    bursts = bursts
    place_topics = with_topic_option(place_topics)
    leading_places = leading_places
    topic_places = topic_places
    place_profile = with_topic_option(place_profile)
    place_words = place_words
    place_behaviors = place_behaviors
    place_posts = place_posts
    topic_spread = topic_spread
    topic_drivers = topic_drivers
    authors = authors
    author_topics = with_topic_option(author_topics)
    author_timeline = with_topic_option(author_timeline)
    author_behaviors = author_behaviors
    author_places = author_places
    author_posts = author_posts
    similar_authors = similar_authors
    behavior_authors = behavior_authors
    topic_authors = topic_authors
    rename = rename
    merge = merge
    split = split
    hide = hide
    show = show
    undo = undo
    with_theme = with_theme
    without_theme = without_theme
    themes = themes
    theme_posts = theme_posts
    to_label = to_label
    with_labels = with_labels
    without_last_label = without_last_label
    coded_posts = coded_posts
    refit = refit
    with_follows = with_follows
    without_follows = without_follows
    recommend = recommend
    behavior_indices = behavior_indices
    pin = pin
    unpin = unpin
    pins = pins
    checks = checks
    labels_needed = labels_needed

    @property
    def run(self) -> Run:
        """How the sampling went.

        Returns
        -------
        A named tuple. Its `trace` lists every tenth sweep with the log-likelihood per word.

        Example
        -------
        >>> model.run.trace
        """
        return self.fit.run

    def behavior_entropy(
        self, progress: ProgressCallback = ignore_progress, *, cluster: "ClusterLike | None" = None
    ) -> pd.DataFrame:
        """Each topic's behavior entropy under all four models, which are fitted first (Qiu's Figure 4).

        Parameters
        ----------
        cluster
            A Dask cluster, on which the models are fitted side by side.

        Returns
        -------
        `kind, topic, label, posts, entropy, counted_entropy`, in nats. `counted_entropy` counts those of this
        model's posts that were fitted. `entropy` is of ψ where there is one and no post is filtered out or hidden.

        Example
        -------
        >>> model.behavior_entropy()
        """
        return behavior_entropy(self, progress, executor=executor_for(cluster))

    def behavior_splits(
        self,
        kind: str = "blda",
        progress: ProgressCallback = ignore_progress,
        *,
        cluster: "ClusterLike | None" = None,
    ) -> pd.DataFrame:
        """Groups of topics with the same precedent, or nearest Twitter-LDA topic (Qiu's Table 3).

        Parameters
        ----------
        kind
            Whose topics to group: "blda" or "stbtm". It and Twitter-LDA are fitted first.
        cluster
            A Dask cluster, on which the models are fitted side by side.

        Returns
        -------
        `precedent, gap, kind, topic, label, posts, divergence`, each behavior's share, and `words`. A group's first
        row is the precedent. `gap` is the most that one share differs within the group; the widest comes first.

        Example
        -------
        >>> model.behavior_splits("stbtm")
        """
        return behavior_splits(self, kind, progress, executor=executor_for(cluster))

    def transform(self, posts: Any, embeddings: Any = None, **reading: Any) -> pd.DataFrame:
        """The topics of new posts. The model does not change.

        Parameters
        ----------
        posts, **reading
            A list or a Series of texts, or as for `read_posts`.
        embeddings
            For a model fitted with your own: those of the new posts. Without them, their words stand in.

        Returns
        -------
        The columns of `post_topics`, with a row for each row of `posts`.

        Example
        -------
        >>> model.transform(["huge waves at the beach this morning"])
        """
        given = None if embeddings is None else check_embeddings(embeddings)
        return transform(self, posts_by_row(as_source(posts), **reading), given)

    def locate(
        self,
        text: Any,
        user: str | None = None,
        behavior: str | None = None,
        time: Any = None,
        top: int = 10,
        method: str = "best",
        level: str = "place",
    ) -> pd.DataFrame:
        """The likeliest places for a text. All the fitted posts teach the answer, whatever the filter.

        Parameters
        ----------
        text
            A text, a list of texts, a table of posts, or the `pathlib.Path` of a file.
        user, behavior, time
            Where given, they hold for every post.
        top
            How many places to give for each post.
        method
            "best", or "paper" for equation 40 of Qu et al.
        level
            "place" for the model's own places, "city", "state" or "country"; or "auto" for the narrowest of
            these that each text supports. Any but "place" adds the column `level`.

        Returns
        -------
        `query, rank, place, name, lat, lon, probability, informative, outside`, with `top` rows a post.

        Example
        -------
        >>> model.locate("stuck on the subway again", top=3)
        """
        return locate(self, as_queries(self, text, user, behavior, time), top, method, level)

    # Charts are slow to import, so what draws them is imported only when asked for.

    @property
    def plot(self) -> "Plot":
        """Every chart and map of the dashboard, of the posts that pass the filter.

        Returns
        -------
        An object with a method for each figure, which gives a plotly figure.

        Example
        -------
        >>> model.plot.topics()
        """
        from stbtm.plotting import Plot

        return Plot(self)

    def export(self, path: str | os.PathLike, table: str | None = None, *, overwrite: bool = False) -> None:
        """Write a table of the posts that pass the filter.

        Parameters
        ----------
        path
            Its ending sets the format: .csv, .xlsx, .parquet, or .geojson for places.
        table
            "posts" (the default), "topics", "bursts", "authors", "places", or "labels" for `coded_posts()`.
        overwrite
            Without it, only an earlier export of that table is replaced.

        Returns
        -------
        Nothing. Small places are pooled in "places"; the other tables are written as they are.

        Example
        -------
        >>> model.where(behaviors="reply").export("replies.csv")
        """
        from stbtm.publishing.export import export

        export(self, path, table, overwrite=overwrite)

    def export_sheet(
        self,
        path: str | os.PathLike,
        subject: int | str,
        n: int = 100,
        check: bool = False,
        *,
        overwrite: bool = False,
    ) -> None:
        """Write posts to label elsewhere. `with_labels` reads the sheet once its column `label` is filled in.

        Parameters
        ----------
        path
            Its ending sets the format: .csv, .xlsx or .parquet.
        subject, n, check
            As in `to_label`.
        overwrite
            Without it, no file is replaced, as it may hold somebody's labels.

        Returns
        -------
        Nothing. The sheet has the columns of `coded_posts`.

        Example
        -------
        >>> model.export_sheet("to-check.csv", 0, n=50, check=True)
        """
        from stbtm.publishing.export import export_sheet

        export_sheet(self, path, subject, n, check, overwrite=overwrite)

    def report(
        self,
        path: str | os.PathLike,
        quotes: bool = False,
        offensive: bool = False,
        *,
        overwrite: bool = False,
    ) -> None:
        """Write the topics, behaviors, bursts, map and methods of the filter's posts as one offline page.

        Parameters
        ----------
        path
            The file to write, ending in .html.
        quotes
            Adds typical posts, by which a search engine can find their authors.
        offensive
            Shows offensive words, which are otherwise masked.
        overwrite
            Without it, only an earlier report is replaced.

        Returns
        -------
        Nothing. The page shows no handle and no exact coordinates.

        Example
        -------
        >>> model.report("report.html")
        """
        from stbtm.publishing.report import report

        report(self, path, quotes, offensive, overwrite=overwrite)

    def shareable(self) -> "Model":
        """A copy to hand on, without texts, authors, exact times, small places, rare words, themes or labels.

        Returns
        -------
        A model with the same topic ids. It lacks hidden topics and the posts outside the filter, and the edits
        that it comes with cannot be undone.

        Example
        -------
        >>> model.hide(0).shareable().save("shared.stbtm")
        """
        from stbtm.publishing.sharing import shareable

        return shareable(self)

    def __repr__(self) -> str:
        size = f"{len(self.topic_ids)} topics, {len(self.posts):,} posts"
        return f"<stbtm.Model: {self.settings.kind}, {size}{', shared copy' * self.is_shared}>"


def fit(
    posts: Any,
    kind: str = "stbtm",
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    places: str = "auto",
    period: str = "auto",
    timezone: str = "auto",
    cluster: "ClusterLike | None" = None,
    *,
    encoder: str | os.PathLike | None = "auto",
    embeddings: Any = None,
    preset: str = "default",
    priors: Mapping[str, float | str] | None = None,
    stop_words: Iterable[str] = (),
    keep_handles: bool = False,
    keep_repeats: bool = False,
    keep_place_names: bool = False,
    min_authors: int | None = None,
    checkpoint: str | os.PathLike | None = None,
    checkpoint_every: float = SECONDS_APART,
    resume: bool = False,
    memory: float | None = None,
    name: str = "",
    synthetic: bool = False,
    progress: ProgressCallback | None = None,
    **reading: Any,
) -> Model:
    """Fit a topic model to posts.

    Parameters
    ----------
    posts
        A DataFrame, a path, a folder, a list of paths, or a list or a Series of texts. Files are read in batches,
        and their other columns are kept with the model unless `keep=[]`.
    kind, topics
        "stbtm", "blda", "tlda" or "lda", and from 2 to 1,000 topics: 20, unless the preset says otherwise.
    sweeps, seed, threads
        `sweeps=None` stops at convergence. One seed gives one model, on any number of threads.
    places
        "h3:6" for map cells of that resolution, or "name" for the file's place names. "auto" takes cells that suit
        the data, or the names where those are finer or cover more posts.
    period
        "hour", "day", "week" or "month". "auto" is days, but hours for up to 5 days of posts and weeks for over 550.
    timezone
        In which days begin, as "America/New_York". "auto" is that of most posts, or else UTC.
    cluster
        A Dask client, cluster or scheduler's address.
    encoder, embeddings
        What gives the posts' meaning: "auto", a sentence-transformers name, a folder, or None for words alone.
        Or your own `embeddings`, an array with a row for each post. The other kinds, the paper preset and a file
        of under 20 different posts go by words alone.
    preset, priors
        "paper" takes the published settings. Priors go by name, as `{"word": 0.05, "background": "learn"}`.
    stop_words, min_authors
        Further words to leave out, and how many authors must use a word: by default up to 5.
    keep_handles, keep_repeats, keep_place_names
        Count widely used handles as words; fit repeated posts too; keep the names of a post's own place as words.
    checkpoint, checkpoint_every, resume
        A folder for checkpoints, the seconds between them, and whether to go on from the last.
    memory
        The gigabytes beyond which the fit is refused. By default, what is free.
    name, synthetic
        What the dashboard calls the model, and whether it marks it as synthetic.
    progress
        Called with a `Progress`. Raise `Cancelled` in it to stop. Without it, a notebook shows a bar.
    **reading
        Options of `read_posts`, such as `columns`.

    Returns
    -------
    A `Model`, with its topics numbered from 0 by size.

    Example
    -------
    >>> stbtm.fit(["big waves at the beach", "deep snow on the hills"] * 20, topics=2).topics()
    """
    cleaning = CorpusSettings(
        places,
        period,
        timezone,
        as_words(stop_words),
        keep_handles,
        min_authors,
        keep_repeats,
        keep_place_names,
    )
    settings = choose_settings(kind, topics, sweeps, seed, preset, priors, cleaning)
    settings = with_encoder(settings, encoder, embeddings is not None)
    settings = replace(settings, name=name, synthetic=synthetic)
    threads = None if threads is None else check_whole("threads", threads, 1)
    reading.setdefault("keep", "all")
    given_ledger = reading.pop("ledger", None)
    ledger = given_ledger or Ledger()
    limits: dict[str, Any] = {
        "checkpoints": choose_checkpoints(checkpoint, resume, checkpoint_every),
        "memory": memory,
        "embeddings": None if embeddings is None else check_embeddings(embeddings),
        "learners": [fit_locator],
    }
    posts = as_source(posts)
    require_room_to_read(posts, memory)
    marks = _source_marks(posts)
    with shown_progress(progress) as shown:
        if cluster is None:
            batches = read_batches(posts, ledger=ledger, **reading)
            fitted = prepared(fit_batches(batches, settings, threads, shown, **limits), shown)
        else:
            fitted = fit_on_cluster(cluster, posts, reading, ledger, settings, threads, shown, **limits)
    if given_ledger is None:
        warn_of_losses(ledger)
    left_out = {fate.value: int(ledger.counts[fate]) for fate in LEFT_OUT if ledger.counts[fate]}
    settings = replace(
        settings, left_out=left_out, source_marks=marks, behavior_column=ledger.mapping.get("behavior")
    )
    return Model.of(replace(fitted, settings=settings))


def _source_marks(posts: Any) -> tuple[str, ...]:
    marks = []
    for path, name in [] if isinstance(posts, pd.DataFrame) else source_files(posts):
        with explained(name):
            marks += [mark_of(path)] if path.is_file() else []  # a pipe can be read only once
    return tuple(marks)


def load(path: str | os.PathLike) -> Model:
    """Open a saved model.

    Parameters
    ----------
    path
        A file that `Model.save`, the command line or the dashboard wrote.

    Returns
    -------
    The `Model`, with its edits, themes and labels, and without a filter.

    Example
    -------
    >>> model.save("demo.stbtm")
    >>> stbtm.load("demo.stbtm").topics()
    """
    fitted, edits, coding = load_model(
        path, [LabelFacts, Locator, Recommender, Splits, *PREPARED], Theme.read
    )
    return Model(fitted, edits, coding=coding)
