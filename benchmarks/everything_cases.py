"""What `everything.py` times: a case for each public call and each command."""

import inspect
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import permutations
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import typer

import stbtm
import stbtm.cli
from stbtm import Model, evaluation
from stbtm.model.filters import Filter
from stbtm.plotting import Plot

BRIEF_SWEEPS, FEW_FOLLOWS = 2, 3000
REFITS = f"further fits get {BRIEF_SWEEPS} sweeps from a random start"
THEME = "a theme"
FIGURES_OF_FITS = (  # their time is that of the calls that they draw
    "behavior_entropy behavior_indices behavior_splits choose_topics followee_methods followee_ranks "
    "location_calibration location_methods topic_quality"
)
COLLECTED, ACCOUNTS = 1000, [f"account{number}.test" for number in range(10)]
FOLLOWEES = f"1 run, 20 topics, {FEW_FOLLOWS:,} follows"


class Inputs(NamedTuple):
    posts: Path
    follows: Path
    few_follows: Path  # the first `FEW_FOLLOWS` of them
    model: Path
    brief: Path  # the same model, with settings under which further fits get `BRIEF_SWEEPS`
    output: Path  # a folder


class Examples(NamedTuple):
    """Arguments that make the most work, as topic 0 does: the busiest author and place, the commonest word."""

    user: str
    place: str
    place_id: str
    word: str
    text: str
    new_posts: pd.DataFrame
    authors: pd.DataFrame

    @classmethod
    def of(cls, model: Model) -> "Examples":
        authors, word = model.authors(), model.fit.corpus.vocabulary.words[0]
        place, place_id = model.leading_places().nlargest(1, "posts").iloc[0][["name", "place"]]
        new_posts = next(model.posts.batches(["user", "time", "text"])).head(1000)
        text = f"{new_posts['text'][0]} in {place}"
        return cls(authors["user"][0], place, place_id, word, text, new_posts, authors)


class Call(NamedTuple):
    """`name` is the call's own, and after a comma what sets this case apart."""

    name: str
    run: Callable[[Model], Any]
    before: Callable[[Model], Model] = lambda model: model  # not timed
    refits: bool = False


class Command(NamedTuple):
    name: str  # as a call's
    arguments: tuple[Any, ...] = ()
    refits: bool = False
    typed: bytes = b""


class StandIns(NamedTuple):
    """The addresses of the tests' servers, on this machine. Their own work counts toward a collection's time."""

    bluesky: str
    mastodon: str


@contextmanager
def stand_ins() -> Iterator[StandIns]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from bluesky_stand_in import BlueskyStandIn
    from mastodon_stand_in import Server, serving

    with BlueskyStandIn() as bluesky, serving(Server(posts=COLLECTED)) as mastodon:
        for number in range(COLLECTED):
            bluesky.post(ACCOUNTS[number % len(ACCOUNTS)], f"news of day {number}")
        for follower, followee in permutations(ACCOUNTS, 2):
            bluesky.follow(follower, followee)
        yield StandIns(bluesky.url, mastodon.url)


def new_folder(inputs: Inputs) -> Path:
    """A collection would go on where an earlier one ended."""
    return Path(tempfile.mkdtemp(dir=inputs.output))


def public_calls() -> set[str]:
    functions = {name for name in stbtm.__all__ if inspect.isfunction(getattr(stbtm, name))}
    members = {name for name in dir(Model) if name[0] != "_" and name not in Model.__dataclass_fields__}
    return functions | members | set(evaluation.__all__)


def public_commands(group: Any = None) -> Iterator[str]:
    for name, command in (group or typer.main.get_command(stbtm.cli.app)).commands.items():
        if hasattr(command, "commands"):
            yield from (f"{name} {inner}" for inner in public_commands(command))
        else:
            yield name


def calls(inputs: Inputs, examples: Examples, servers: StandIns) -> list[Call]:
    user, place, place_id, word, text, new_posts, authors = examples
    iphone = {"columns": {"client": "iPhone"}}

    def method(name: str, *args: Any, before: Any = lambda model: model, refits: bool = False) -> Call:
        return Call(name, lambda model: getattr(model, name.split(",")[0])(*args), before, refits)

    def after(verb: str, *args: Any) -> Callable[[Model], Model]:
        return lambda model: (getattr(model, verb)(*args), model)[1]

    def themed(model: Model) -> Model:
        return after("themes")(model.with_theme(THEME, text))

    def taught(model: Model) -> Model:
        return themed(model).with_labels(THEME, {0: True, 1: False})

    def checked(model: Model) -> Model:
        rows = model.to_label(0, 100, check=True)["row"]
        return model.with_labels(0, {row: row % 3 == 0 for row in rows}, check=True)

    def collecting(what: str, platform: str, **request: Any) -> Call:
        request["server"] = getattr(servers, platform)
        name = f"collect, {COLLECTED:,} posts of {what} from a stand-in"
        return Call(name, lambda _: stbtm.collect(platform, new_folder(inputs), **request))

    def figure(name: str) -> Call:
        known = {"topic": 0, "user": user, "users": [user], "place": place_id, "words": word, "text": text}
        known |= {"first": iphone, "behavior": "retweet", "of": "behavior", "by": "month", "column": "likes"}

        def draw(model: Model) -> None:
            wanted = inspect.signature(plot := getattr(model.plot, name)).parameters.values()
            plot(*(known[each.name] for each in wanted if each.default is each.empty and each.name in known))

        return Call(f"plot, {name}", draw, themed if name == "themes" else lambda model: model)

    plain = (
        "topics post_topics topic_map background_words behaviors behavior_topics timeline bursts place_topics "
        "leading_places topic_drivers authors shareable unfiltered at_any_time span labelled repeats"
    )
    of_topic = "top_words typical_posts random_posts distinctive_words phrases topic_places topic_spread topic_authors"
    of_place = "place_profile place_words place_behaviors place_posts"
    of_user = "author_topics author_timeline author_behaviors author_places author_posts similar_authors"
    of_theme = "theme_posts to_label coded_posts without_last_label without_theme"
    properties = inspect.getmembers(Model, lambda member: isinstance(member, property | cached_property))
    exports = ("posts.csv", "posts.parquet", "topics.xlsx", "bursts.csv", "authors.csv", "places.geojson")
    return [
        *(Call(name, attrgetter(name)) for name, _ in properties),
        *(method(name) for name in plain.split()),
        *(method(name, 0) for name in (*of_topic.split(), "hide", "split", "check_topic")),
        *(method(name, place) for name in of_place.split()),
        *(method(name, user) for name in of_user.split()),
        *(method(name, word) for name in ("search", "search_posts", "similar_posts")),
        *(method(name, 0) for name in ("repeat_authors", "repeat_posts", "repeat_timeline")),
        Call("with_theme, and its posts", themed),
        *(method(name, THEME, before=taught) for name in of_theme.split()),
        method("themes, after two labels", before=taught),
        method("with_labels", THEME, {0: True}, before=themed),
        Call(
            "export_sheet",
            lambda model: model.export_sheet(inputs.output / "sheet.csv", THEME, overwrite=True),
            themed,
        ),
        method("checks", before=checked),
        method("labels_needed", 0, 0.02, before=checked),
        method("counting", "all"),
        *(
            method(f"{name}, after bursts", 0, before=after("bursts"))
            for name in ("burst_posts", "burst_places")
        ),
        *(method(f"export, {name}", inputs.output / name, Path(name).stem) for name in exports),
        method("bursts, after a merge", before=lambda model: after("bursts")(model).merge([0, 1])),
        method("bursts, after hiding", before=lambda model: after("bursts")(model).hide(0)),
        method("timeline, by the hour", None, "hour"),
        method("behavior_authors", "retweet"),
        method("compare", iphone),
        method("shares", ["state", "month"]),
        method("means", "likes", ["month"]),
        *(figure(name) for name in dir(Plot) if name[0] != "_" and name not in FIGURES_OF_FITS.split()),
        method("pin", "topics"),
        method("pins", before=lambda model: model.pin("topics")),
        method("unpin", 1, before=lambda model: model.pin("topics")),
        method("effects", "behavior", ["month"]),
        method("wording", iphone, None, 0),
        method("rename", 0, "A label"),
        method("merge", [0, 1]),
        method("show", 0, before=lambda model: model.hide(0)),
        method("undo", before=lambda model: model.merge([0, 1])),
        method("with_authors", authors),
        method("with_follows", inputs.follows),
        method("without_follows", before=lambda model: model.with_follows(inputs.follows)),
        method(
            "recommend, with a stored follow list",
            user,
            before=lambda model: model.with_follows(inputs.follows),
        ),
        method("recommend, from interactions", user),
        method("recommend, by the paper", user, None, 10, "paper"),
        method("transform, 1,000 posts", new_posts),
        method("locate", text),
        method("locate, 1,000 posts", new_posts),
        method("save", inputs.output / "saved.stbtm"),
        method("report", inputs.output / "report.html"),
        *(method(name, refits=True) for name in ("behavior_entropy", "behavior_splits", "behavior_indices")),
        method("refit", [word], refits=True),
        Call("where", lambda model: model.where(**iphone)),
        Call("of", lambda model: Model.of(model.fit)),
        method("filtered", Filter.of(iphone)),
        method("column_values", "client"),
        collecting("Bluesky accounts", "bluesky", accounts=ACCOUNTS),
        collecting("Bluesky's stream", "bluesky", stream=True, limit=COLLECTED),
        collecting("a Mastodon hashtag", "mastodon", hashtag="outdoors"),
        Call("load", lambda _: stbtm.load(inputs.model)),
        Call("read_posts", lambda _: stbtm.read_posts(inputs.posts)),
        Call("inspect", lambda _: stbtm.inspect(inputs.posts)),
        Call(f"fit, {BRIEF_SWEEPS} sweeps", lambda _: stbtm.fit(inputs.posts, sweeps=BRIEF_SWEEPS)),
        Call(
            "evaluate_topics, 2 folds", lambda model: evaluation.evaluate_topics(model, folds=2), refits=True
        ),
        Call(
            "evaluate_locations, 2 folds, 2,000 tested",
            lambda model: evaluation.evaluate_locations(model, folds=2, sample=2000),
            refits=True,
        ),
        Call(
            f"evaluate_followees, {FOLLOWEES}",
            lambda model: evaluation.evaluate_followees(model, inputs.few_follows, runs=1, topics=20),
            refits=True,
        ),
        Call("choose_topics, 2 counts", lambda model: evaluation.choose_topics(model, [10, 20]), refits=True),
        Call(
            "topic_stability, 1 refit", lambda model: evaluation.topic_stability(model, refits=1), refits=True
        ),
    ]


def commands(inputs: Inputs, examples: Examples, servers: StandIns) -> list[Command]:
    model, brief, output = inputs.model, inputs.brief, inputs.output
    themed, sheet = shutil.copy(model, output / "themed.stbtm"), output / "theme.csv"
    labels = output / "labels.csv"
    stbtm.load(model).with_theme(THEME, examples.text).to_label(THEME).assign(label="no").to_csv(
        labels, index=False
    )
    return [
        Command("--help"),
        Command("app, until it answers", (model, "--no-browser")),
        Command(
            f"collect, {COLLECTED:,} posts of Bluesky accounts from a stand-in",
            (
                "bluesky",
                "-o",
                new_folder(inputs),
                "--server",
                servers.bluesky,
                "--accounts",
                ",".join(ACCOUNTS),
            ),
        ),
        Command("inspect", (inputs.posts,)),
        Command(
            f"fit, {BRIEF_SWEEPS} sweeps",
            (inputs.posts, "-o", output / "fitted.stbtm", "--sweeps", BRIEF_SWEEPS),
        ),
        *(
            Command(name, (model,))
            for name in ("topics", "behaviors", "bursts", "authors", "repeats", "checks")
        ),
        Command("search", (model, examples.word)),
        Command("shares", (model, "--by", "state", "--by", "month")),
        Command("means", (model, "likes", "--by", "month")),
        Command("effects", (model, "behavior", "--controls", "month")),
        Command("wording", (model, "--first", "client=iPhone")),
        Command("plot", (model, "topics", "--out", output / "topics.html", "--overwrite")),
        Command("pin", (themed, "topics")),
        Command("pins", (themed,)),
        Command("unpin", (themed, 1)),
        Command("split", (model, 0, "-o", output / "split.stbtm")),
        Command("refit", (brief, "-o", output / "refitted.stbtm"), refits=True),
        Command("theme add", (themed, THEME, examples.text)),
        Command("themes", (themed,)),
        Command("theme label, one post", (themed, THEME, "--posts", 1), typed=b"y\n"),
        Command("theme sheet", (themed, THEME, "-o", sheet, "--overwrite")),
        Command("theme import", (themed, THEME, labels)),
        Command("theme remove", (themed, THEME, "--yes")),
        Command("locate", (model, examples.text)),
        Command("recommend, from interactions", (model, examples.user)),
        Command("export, posts.csv", (model, "-o", output / "posts.csv")),
        Command("report", (model, "-o", output / "report.html")),
        Command("share", (model, "-o", output / "shared.stbtm")),
        Command("choose-topics, 2 counts", (brief, "--counts", "10,20"), refits=True),
        Command("evaluate topics, no perplexity", (model, "--no-perplexity")),
        Command(
            "evaluate locations, 2 folds, 2,000 tested", (brief, "--folds", 2, "--sample", 2000), refits=True
        ),
        Command(
            f"evaluate followees, {FOLLOWEES}",
            (brief, "--follows", inputs.few_follows, "--runs", 1, "--topics", 20),
            refits=True,
        ),
    ]
