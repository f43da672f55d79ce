"""The examples of the README, the manual and the docstrings run as they are written, and their links lead somewhere."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import mastodon_stand_in
import pandas as pd
import pytest
from bluesky_stand_in import BlueskyStandIn
from made_up import themed_posts

import stbtm
import stbtm.evaluation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
# These install or start other programs, which CI and the cluster's tests do in their own ways.
OTHER_PROGRAMS = ("pip ", "python3 -m venv", "streamlit run", "pytest", "dask ")


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module", autouse=True)
def stand_ins():
    """Whatever server an example names, a local stand-in answers."""
    with (
        BlueskyStandIn() as bluesky,
        mastodon_stand_in.serving(mastodon_stand_in.Server()) as mastodon,
        pytest.MonkeyPatch.context() as patch,
    ):
        accounts = ["bsky.app", "atproto.com"]
        for number, text in enumerate(themed_posts(200, 2)["text"]):
            bluesky.post(accounts[number % 2], text + " beach" * (number % 5 == 0))
        bluesky.follow(*accounts)
        bluesky.make_list("bsky.app", accounts, key="KEY")
        patch.setattr(
            "stbtm.collecting.request._origin",
            lambda server: mastodon.url if "mastodon" in server or server == mastodon.url else bluesky.url,
        )
        yield


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The files that the examples speak of, from the synthetic example."""
    folder = tmp_path_factory.mktemp("manual")
    posts = pd.read_csv(ROOT / "data" / "example_posts.csv")
    authors = ["some_author", *(f"author{number}" for number in range(39))]
    posts["user"] = [authors[code % len(authors)] for code in pd.factorize(posts["user"])[0]]
    storm = [f"blackout downtown {' '.join(text.split()[:4])}" for text in posts["text"][: len(authors)]]
    posts = pd.concat(
        [posts, posts[: len(authors)].assign(id=None, user=authors, text=storm, time="2025-02-10T09:00Z")]
    )
    posts["party"] = posts["user"].str.contains("1").map({True: "Democrat", False: "Republican"})
    for name in ("data/example_posts.csv", "tweets.csv"):
        (folder / name).parent.mkdir(exist_ok=True)
        posts.to_csv(folder / name, index=False)
    (folder / "tweets").mkdir()
    posts.to_parquet(folder / "tweets" / "1.parquet", index=False)
    posts.rename(columns={"text": "Beitrag"}).to_csv(folder / "export.csv", index=False)
    follows = [(one, other) for at, one in enumerate(authors) for other in (authors * 2)[at + 1 : at + 12]]
    pd.DataFrame(follows, columns=["follower", "followee"]).to_csv(folder / "follows.csv", index=False)
    stbtm.fit(folder / "tweets.csv", topics=8, sweeps=20).save(folder / "tweets.stbtm")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, users_files, tmp_path, monkeypatch, command, request):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "work"))
    monkeypatch.setattr("stbtm.ui.server.serve", lambda *arguments, **options: None)
    names = {"stbtm": stbtm, "model": stbtm.load("tweets.stbtm"), "posts": stbtm.read_posts("tweets.csv")}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.splitlines():
            program, *arguments = shlex.split(re.sub(r"^\w+=\S+ ", "", line), comments=True)
            if program == "stbtm":
                if "--cluster" in arguments:
                    arguments[arguments.index("--cluster") + 1] = request.getfixturevalue(
                        "cluster"
                    ).scheduler.address
                command(*arguments)
            elif program == "make":
                assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text("utf-8")
            elif program == "python":
                assert (ROOT / arguments[0]).is_file()
            else:
                assert line.startswith(OTHER_PROGRAMS)


def public_functions():
    found = {f"Model.{name}": verb for name, verb in REFERENCE["model_verbs"]().items()}
    for module in (stbtm, stbtm.evaluation):
        found |= REFERENCE["functions_of"](module)
    return found


def test_the_reference_is_that_of_the_docstrings_and_the_help():
    outdated = [path.name for path, text in REFERENCE["pages"]().items() if path.read_text("utf-8") != text]
    assert not outdated, "Run: python docs/make_reference.py"


@pytest.mark.parametrize("name", public_functions())
def test_a_public_function_says_what_it_returns_and_its_example_runs(name, demo_model, tmp_path, monkeypatch):
    docstring = inspect.getdoc(public_functions()[name]) or ""
    assert re.findall(r"^(Returns|Example)\n-+$", docstring, re.MULTILINE) == ["Returns", "Example"]
    lines = doctest.DocTestParser().get_examples(docstring)
    assert lines
    monkeypatch.chdir(tmp_path)
    exec("".join(line.source for line in lines), {"stbtm": stbtm, "pd": pd, "model": demo_model})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    for named in re.findall(r"\b(?:stbtm|benchmarks|tests)/[a-z_/]+\.py\b", text):
        assert (ROOT / named).is_file(), named
    assert not re.search(r"^    (stbtm|model)\b[ .]", text, re.MULTILINE), (
        "An example outside a fence is not run"
    )


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in readme] == []
