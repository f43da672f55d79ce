"""Posts read a second, the cost of ten times the input, and peak memory, on synthetic files.

python benchmarks/reading_speed.py
"""

import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from peak_memory import PeakMemory

from stbtm.reading import read_batches

_FIRST_ID = 1_382_860_305_341_030_411
_TEXT = "the water is rising on main street &amp; the power is out again, stay safe @user_7 #storm"


def _tweet() -> str:
    """Shaped like a tweet of API v1.1, with its bulky profile and an embedded original."""
    profile = {f"profile_setting_{n}": f"http://example.org/{n}" if n % 2 else n for n in range(36)}
    tweet = {
        "created_at": "Fri Apr 16 00:56:03 +0000 2021",
        "id_str": "ID",
        "text": _TEXT,
        "user": {"id_str": "1", "screen_name": "USER", **profile},
        "entities": {"urls": [{"url": "http://example.org/a", "indices": [1, 9]}] * 3},
        "coordinates": {"type": "Point", "coordinates": [-74.0123, 40.7123]},
        "lang": "en",
        **{f"unused_field_{n}": None for n in range(18)},
    }
    return json.dumps({**tweet, "retweeted_status": tweet}, separators=(",", ":"))


def _write(path: Path, template: str, posts: int, layout: tuple[str, str, str]) -> None:
    opening, separator, closing = layout
    with path.open("w", encoding="utf-8") as file:
        for n in range(posts):
            file.write(separator if n else opening)
            file.write(template.replace("ID", str(_FIRST_ID + n)).replace("USER", f"user_{n % 5000}"))
        file.write(closing)


def _measure(path: Path) -> tuple[int, float, float, float]:
    """Posts, seconds, processor seconds and peak MiB, read as `fit` reads."""
    peak = PeakMemory()
    next(read_batches(path))  # loads the compiled code
    clocks: tuple[Callable[[], float], ...] = (time.perf_counter, time.process_time)
    starts = [clock() for clock in clocks]
    posts = sum(len(batch) for batch in read_batches(path, keep="all"))
    seconds, busy = (clock() - start for clock, start in zip(clocks, starts, strict=True))
    return posts, seconds, busy, peak.bytes / 2**20


def main() -> None:
    row = f'ID,USER,2021-04-16T00:56:03Z,"{_TEXT}",40.7123,-74.0123'
    cases = {
        "CSV": (row, 200_000, ("id,user,created_at,text,lat,lon\n", "\n", "\n")),
        "API v1.1, lines": (_tweet(), 20_000, ("", "\n", "\n")),
        "API v1.1, one array": (_tweet(), 20_000, ("[", ",", "]")),
    }
    print(
        "| File | Posts | MiB | Posts a second | A processor second | Time for 10 times the posts | Peak MiB |"
    )
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "posts"
        for name, (template, few, layout) in cases.items():
            runs = []
            for count in (few, 10 * few):
                _write(path, template, count, layout)
                # A fresh process each time, so that the peak is this file's.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    runs.append(pool.submit(_measure, path).result())
            (_, short, _, low), (posts, seconds, busy, peak) = runs
            print(
                f"| {name} | {posts:,} | {path.stat().st_size >> 20} | {posts / seconds:,.0f} | "
                f"{posts / busy:,.0f} | {seconds / short:.1f} times | {peak:.0f} ({low:.0f} for a tenth) |",
                flush=True,
            )


if __name__ == "__main__":
    main()
