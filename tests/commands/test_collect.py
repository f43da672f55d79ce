import shlex
import signal

import pytest
from bluesky_stand_in import BlueskyStandIn
from made_up import themed_follows, themed_posts

from stbtm.collecting import store


@pytest.fixture
def bluesky():
    with BlueskyStandIn() as server:
        for row in themed_posts(240, 12).itertuples():
            server.post(f"{row.user}.test", row.text)
        for follower, followee in themed_follows(12).itertuples(index=False):
            server.follow(f"{follower}.test", f"{followee}.test")
        yield server


def test_the_command_that_it_suggests_leads_to_recommendations(bluesky, command, tmp_path):
    bluesky.account("private.test", hidden=True)
    _, pack = bluesky.make_list("maker.test", [profile["handle"] for profile in bluesky.profiles.values()])
    folder = tmp_path / "my posts"
    printed = command("collect", "bluesky", "--list", pack, "--server", bluesky.url, "-o", folder)
    assert "240 posts" in printed.out
    assert "logged out: private.test" in printed.err and "no coordinates" in printed.err
    command(*shlex.split(printed.err.rsplit("topics: stbtm", 1)[1]), "--topics", 3, "--sweeps", 5)
    suggested = command("recommend", folder / "posts.stbtm", "author0.test", "--format", "csv").out
    followed = [other["handle"] for other in bluesky.follows[bluesky.account("author0.test")["did"]]]
    names = [line.split(",")[0].strip('"') for line in suggested.splitlines()[1:]]
    assert names and all(name.endswith(".test") and name not in followed for name in names)


def test_a_stopped_command_says_what_it_has_and_goes_on(bluesky, command, tmp_path, monkeypatch, capsys):
    line = [
        "collect",
        "bluesky",
        "--accounts",
        "author0.test,author1.test",
        "--server",
        bluesky.url,
        "-o",
        tmp_path,
    ]
    page_through = store.Store.page_through

    def stopped_after_one(*arguments):
        page_through(*arguments)
        signal.raise_signal(signal.SIGTERM)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(store.Store, "page_through", stopped_after_one)
        command(*line)
    first, second = (len(bluesky.feeds[bluesky.account(f"author{number}.test")["did"]]) for number in (0, 1))
    printed = capsys.readouterr()
    assert printed.out.startswith(f"{first} posts") and "goes on" in printed.err
    assert command(*line).out.startswith(f"{first + second} posts")
