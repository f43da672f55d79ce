"""Synthetic posts with each kind of repeat planted in them."""

import numpy as np
import pandas as pd

WORDS = [f"{a}{b}{c}x" for a in "bcdfghjk" for b in "aeiou" for c in "lmnprstv"]
COPIED = "sign petition against closing harbour library"
RETWEETED = "mayor opens bridge across northern river"


def repeated_posts():
    """`kind` says what each post is. People write by day, and the feed at all hours."""
    random, rows = np.random.default_rng(0), []

    def text():
        return " ".join(random.choice(WORDS, 8, replace=False))

    def add(kind, user, text, behavior="post", hours=(8, 22)):
        seconds = random.integers(10) * 86400 + random.integers(hours[0] * 3600, hours[1] * 3600)
        rows.append(
            (kind, user, text, behavior, pd.Timestamp("2024-03-01", tz="UTC") + pd.Timedelta(seconds, "s"))
        )

    slogans, talking_points = [text() for _ in range(12)], [text() for _ in range(4)]
    for person in (f"person{number}" for number in range(30)):
        for _ in range(20):
            add("own", person, text())
        for point in talking_points:
            add("talking point", person, point)
        add("copy", person, COPIED)
        add("retweet", person, RETWEETED, "retweet")
    for _ in range(150):
        add("own", "busy", text())
        add("feed", "feed", text(), hours=(0, 24))
    for number in range(50):
        add("template", "station", f"{' '.join(WORDS[:6])} {WORDS[10 + number]}")
    for account in range(8):
        for slogan in random.choice(slogans, 9, replace=False):
            add("campaign", f"puppet{account}", slogan)
    return pd.DataFrame(rows, columns=["kind", "user", "text", "behavior", "time"])
