"""Time every public call, every command and every page, and print Markdown tables with the worst first.

python benchmarks/everything.py [--seed N] [--posts 2000 1000000] [--only calls] [--match REGEX] [--work FOLDER]

The posts are synthetic, from `synthetic_lifelike.py`. A call is timed on a model that has just been opened, with the
libraries imported; a command as a fresh process. It fails if a call or a command has no case in `everything_cases.py`.
"""

import argparse
import compileall
import math
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
import synthetic_lifelike
from everything_cases import (
    BRIEF_SWEEPS,
    FEW_FOLLOWS,
    REFITS,
    Call,
    Command,
    Examples,
    Inputs,
    calls,
    commands,
    public_calls,
    public_commands,
    stand_ins,
)

import stbtm
from stbtm.sampling.schedule import Schedule

SWEEPS = 30
WARMING_POSTS = 2000
Timings = Iterator[tuple[str, float]]


def prepare(posts: int, seed: int, work: Path) -> Inputs:
    """Writes and fits what the folder lacks."""
    folder = work / f"seed-{seed}"
    output = folder / "output"
    output.mkdir(parents=True, exist_ok=True)
    derived = (folder / f"{posts}{ending}" for ending in ("-few-follows.csv", ".stbtm", "-brief.stbtm"))
    inputs = Inputs(*synthetic_lifelike.files_in(folder, posts), *derived, output)
    if not inputs.brief.exists():
        note(f"Writing and fitting {posts:,} posts")
        synthetic_lifelike.write(posts, folder, seed)
        pd.read_csv(inputs.follows, nrows=FEW_FOLLOWS).to_csv(inputs.few_follows, index=False)
        model = stbtm.fit(inputs.posts, topics=synthetic_lifelike.TOPICS, sweeps=SWEEPS, synthetic=True)
        model.save(inputs.model)
        brief = replace(model.settings, schedule=Schedule(BRIEF_SWEEPS, random_start=True))
        model.of(replace(model.fit, settings=brief)).save(inputs.brief)
    return inputs


def time_calls(inputs: Inputs, match: str, clock: str) -> Timings:
    now = time.process_time if clock == "processor" else time.perf_counter
    with stand_ins() as servers:
        cases = calls(inputs, Examples.of(stbtm.load(inputs.model)), servers)
        require_cases(public_calls(), cases)
        for case in cases:
            if re.search(match, case.name):
                model = case.before(stbtm.load(inputs.brief if case.refits else inputs.model))
                start = now()
                try:
                    case.run(model)
                    yield title(case), now() - start
                except stbtm.InputError as error:
                    yield failed(case, str(error))


def time_commands(inputs: Inputs, match: str, clock: str) -> Timings:
    def now() -> float:
        return sum(os.times()[2:4]) if clock == "processor" else time.perf_counter()

    compileall.compile_dir(Path(stbtm.__file__).parent, quiet=1)  # as installing does
    with stand_ins() as servers:
        cases = commands(inputs, Examples.of(stbtm.load(inputs.model)), servers)
        require_cases(public_commands(), cases)
        for case in cases:
            if re.search(match, case.name):
                words = subject(case).split()
                line = [sys.executable, "-m", "stbtm", *words, *map(str, case.arguments)]
                start = now()
                if words == ["app"]:
                    serve_once(line)
                elif (
                    ended := subprocess.run(line, input=case.typed, capture_output=True, check=False)
                ).returncode:
                    yield failed(case, ended.stderr.decode(errors="replace"))
                    continue
                yield title(case), now() - start


def time_pages(inputs: Inputs, match: str, clock: str) -> Timings:
    import page_times  # needs a browser

    for name, seconds, server_seconds in page_times.time_pages(inputs.model):
        if re.search(match, name):
            yield name, server_seconds if clock == "processor" else seconds


def serve_once(line: list[str]) -> None:
    """Starts the dashboard on a free port, and stops it as soon as it listens."""
    with socket.create_server(("localhost", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*line, "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        while server.poll() is None:
            with socket.socket() as visitor:
                if visitor.connect_ex(("localhost", port)) == 0:
                    return server.kill()
            time.sleep(0.02)
    sys.exit("The dashboard ended before it answered.")


def failed(case: Call | Command, message: str) -> tuple[str, float]:
    """The rest of a long run goes on."""
    note(f"{case.name} failed: {message}")
    return title(case), math.nan


def require_cases(public: Iterable[str], cases: Iterable[Call | Command]) -> None:
    if missing := set(public) - set(map(subject, cases)):
        sys.exit(f"everything_cases.py has no case for: {', '.join(sorted(missing))}")


def subject(case: Call | Command) -> str:
    return case.name.split(",")[0]


def title(case: Call | Command) -> str:
    return f"`{subject(case)}`{case.name.removeprefix(subject(case))}" + f" ({REFITS})" * case.refits


def markdown(heading: str, seconds: dict[int, dict[str, float]]) -> str:
    table = pd.DataFrame(seconds).sort_values(max(seconds), ascending=False, na_position="first")
    rows = [
        [heading, *(f"{posts:,} posts" for posts in table.columns)],
        ["---", *["--:"] * len(seconds)],
        *(
            [name, *("failed" if math.isnan(each) else f"{each:.2f}" for each in times)]
            for name, *times in table.itertuples()
        ),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def main(scratch: Path) -> None:
    parts = {"calls": time_calls, "commands": time_commands, "pages": time_pages}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--posts", type=int, nargs="+", default=[2000, 1_000_000])
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--match", default="", help="only the names that hold this regular expression")
    parser.add_argument(
        "--work", type=Path, default=scratch, help="a folder that keeps the inputs and models"
    )
    parser.add_argument(
        "--clock", choices=("wall", "processor"), default="wall", help="for pages, the server's processor"
    )
    options = parser.parse_args()

    for part in options.only:
        if part == "calls":  # imports and compiling would be charged to whichever call came first
            list(time_calls(prepare(WARMING_POSTS, options.seed, options.work), options.match, options.clock))
        seconds: dict[int, dict[str, float]] = {posts: {} for posts in options.posts}
        for posts, taken in seconds.items():
            for name, each in parts[part](
                prepare(posts, options.seed, options.work), options.match, options.clock
            ):
                note(f"{posts:>9,} posts {each:7.2f} s  {name}")
                taken[name] = each
        print(markdown(f"Seconds for {part}", seconds), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder))
