import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stbtm.commands.console import note, progress_bar

if TYPE_CHECKING:
    from stbtm.collecting.store import Collection


def collect(
    platform: Annotated[str, typer.Argument(metavar="PLATFORM", help="bluesky or mastodon.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Gets posts.jsonl and follows.csv.")
    ],
    accounts: Annotated[
        list[str] | None, typer.Option(metavar="HANDLES", help="Handles or links, with commas. Repeatable.")
    ] = None,
    account_list: Annotated[
        str, typer.Option("--account-list", "--list", metavar="LINK", help="A Bluesky list or starter pack.")
    ] = "",
    hashtag: Annotated[str, typer.Option(help="A hashtag on Mastodon.")] = "",
    stream: Annotated[bool, typer.Option("--stream", help="Listen to Bluesky's new posts.")] = False,
    keywords: Annotated[
        list[str] | None, typer.Option(help="Keep the stream's posts with any of these, with commas.")
    ] = None,
    languages: Annotated[
        list[str] | None, typer.Option(help="Keep the stream's posts in these, such as en,de.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(help="Posts of each account (default: 500), or of a hashtag or the stream (10,000)."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="How long to listen to the stream.")] = None,
    since: Annotated[str, typer.Option(metavar="DAY", help="The first day, such as 2026-03-31.")] = "",
    follows: Annotated[bool, typer.Option(help="Also collect whom the accounts follow.")] = True,
    server: Annotated[str, typer.Option(help="Mastodon needs one. Default for Bluesky: its own.")] = "",
    profile_server: Annotated[
        str, typer.Option(help="Where the stream's authors are looked up, if --server has no profiles.")
    ] = "",
) -> None:
    """Collect public posts from Bluesky or Mastodon.

    No login is needed. Ctrl+C stops it, and the same command goes on.
    """
    from stbtm.collecting.collector import run
    from stbtm.collecting.request import Request
    from stbtm.collecting.store import read_collection

    request = Request(
        platform.lower(), server, tuple(accounts or ()), account_list, hashtag, stream, tuple(keywords or ()),
        tuple(languages or ()), limit, minutes, since, follows, profile_server,
    )  # fmt: skip
    note(f"Asking {' and '.join(request.servers)}.")
    # A job scheduler stops a run with SIGTERM, and deleted posts must leave the file then too.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar() as progress:
            _describe(run(request, output, progress))
    except KeyboardInterrupt:
        if collection := read_collection(output.expanduser()):
            _describe(collection)
        note("Stopped before the end. The same command goes on.")
        raise
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)


def _describe(collection: "Collection") -> None:
    from stbtm.charts.wording import counted
    from stbtm.collecting.collector import NO_COORDINATES

    for sentence in (*collection.who_was_left_out(), *collection.notes):
        note(sentence)
    if not collection.posts:
        print("No posts were collected.")
        return
    print(f"{counted(collection.posts, 'post')} in {collection.posts_file}")
    fit = ["stbtm", "fit", str(collection.posts_file), "-o", str(collection.posts_file.with_suffix(".stbtm"))]
    if collection.follows_file:
        print(f"{counted(collection.follows, 'follow')} in {collection.follows_file}")
        fit += ["--follows", str(collection.follows_file)]
    note(f"{NO_COORDINATES} To find their topics: {shlex.join(fit)}")
