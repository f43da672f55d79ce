"""Themes against known labels. docs/validation.md gives the method.

STBTM_DATA=FOLDER python benchmarks/themes.py [--sets airline crises ...] [--words]
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from known_labels import by_hidden_hashtag
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, f1_score

import stbtm
from stbtm.corpus.vectors import unit_rows
from stbtm.meaning.embedding import meaningful_part
from stbtm.meaning.encoders import ENGLISH, open_encoder
from stbtm.model.fit import Fit
from stbtm.progress import ignore_progress
from stbtm.themes.classifier import next_to_label
from stbtm.themes.theme import new_theme

ROUNDS, LABELS_A_ROUND = 10, 10

# Written before any result was seen. Never change them.
DESCRIPTIONS = {
    "airline": {
        "Customer Service Issue": "poor customer service, long waits on hold and no response",
        "Late Flight": "a delayed or late flight",
        "Cancelled Flight": "a cancelled flight",
        "Lost Luggage": "lost luggage or a missing bag",
        "Bad Flight": "a bad experience on the plane, such as uncomfortable seats or broken wifi",
        "Flight Booking Problems": "problems booking a flight or changing a reservation on the website",
        "Flight Attendant Complaints": "rude flight attendants, crew or gate agents",
        "longlines": "waiting in long lines at the airport",
        "Damaged Luggage": "damaged or broken luggage",
    },
    "crises": {
        "2013_West_Texas_explosion": "the explosion of a fertilizer plant in Texas",
        "2013_Spain_train_crash": "a train crash in Spain",
        "2013_Singapore_haze": "haze and air pollution",
        "2013_Savar_building_collapse": "the collapse of a garment factory",
        "2013_Russia_meteor": "a meteor",
        "2013_Queensland_floods": "floods in Australia",
        "2013_LA_airport_shootings": "a shooting at an airport",
        "2013_Glasgow_helicopter_crash": "a helicopter crashing into a pub",
        "2013_Boston_bombings": "the bombing of a marathon",
        "2012_Colorado_wildfires": "wildfires in Colorado",
    },
    "everyday_en": {
        "Sports": "sports, teams and players",
        "Relationships": "love, dating and friendship",
        "News & Social Concern": "news, politics and social issues",
        "Music": "music, songs and concerts",
        "Family": "family, parents and children",
        "Business & Entrepreneurs": "business and money",
        "Fitness & Health": "health and exercise",
        "Gaming": "playing video games",
        "Science & Technology": "science and technology",
        "Food & Dining": "food and eating",
    },
    "stackoverflow": {
        1: "WordPress blogs and plugins",
        2: "Oracle databases",
        3: "version control with Subversion",
        4: "configuring the Apache web server",
        5: "spreadsheets",
        7: "using Visual Studio",
        9: "Mac computers",
        10: "shell scripts",
        15: "asynchronous requests from a web page",
        20: "online shops built with Magento",
    },
    "hashtags": {
        "#sotu": "the State of the Union address",
        "#americanrescueplan": "relief from the American Rescue Plan",
        "#covid19": "the coronavirus pandemic, tests and vaccines",
        "#childtaxcredit": "tax credits for families with children",
        "#blackhistorymonth": "celebrating Black history",
        "#ukraine": "the war in Ukraine",
        "#bidenbordercrisis": "illegal immigration at the southern border",
        "#womenshistorymonth": "honoring women in history",
        "#cancelstudentdebt": "forgiving student loans",
        "#americacompetes": "manufacturing, supply chains and competing with China",
        "#veteransday": "thanking veterans",
        "#scotus": "the Supreme Court",
        "#getcovered": "signing up for health insurance",
        "#bidenflation": "rising prices",
        "#infrastructure": "roads, bridges and other infrastructure",
        "#mlkday": "Martin Luther King",
        "#earthday": "protecting the planet",
        "#holocaustremembranceday": "remembering the Holocaust",
    },
}
# Subjects that none of the sets is about.
ABSENT = (
    "people knitting sweaters",
    "keeping bees and making honey",
    "medieval castles",
    "a visit to the dentist",
)


def labelled_posts(name: str) -> pd.DataFrame:
    folder = Path(os.environ["STBTM_DATA"])
    if name != "hashtags":
        return pd.read_csv(folder / "labelled" / f"{name}.csv.gz")
    posts = pd.read_csv(folder / "congress" / "posts.csv.gz")[["user", "created_at", "text"]]
    both = pd.concat(each for _, each in by_hidden_hashtag(posts))
    return both[["text", "label"]].reset_index(drop=True)


def score(fit: Fit, description: str, truth: np.ndarray) -> dict[str, float]:
    theme, rows = new_theme(fit, "theme", description), np.arange(len(truth))
    before = theme.probability(fit)
    for _ in range(ROUNDS):
        asked = next_to_label(fit, theme, rows, LABELS_A_ROUND)
        theme = replace(
            theme, labels=(*theme.labels, *zip(asked.tolist(), truth[asked].tolist(), strict=True))
        )
    after, rest = theme.probability(fit), np.delete(rows, [*dict(theme.labels)])
    return {
        "description": average_precision_score(truth, before),
        "100 labels": average_precision_score(truth, after),
        "100 labels, not scored": average_precision_score(truth[rest], after[rest])
        if truth[rest].any()
        else np.nan,
        "F1": f1_score(truth, before >= 0.5),
        "F1, 100 labels": f1_score(truth, after >= 0.5),
        "size / true size": np.sum(before >= 0.5) / truth.sum(),
    }


def baselines(texts: pd.Series, descriptions: list[str]) -> dict[str, np.ndarray]:
    """Descriptions by posts."""
    words, encoder = TfidfVectorizer(stop_words="english"), open_encoder(ENGLISH, ignore_progress)
    of_posts = words.fit_transform(texts)
    posts, described = (
        unit_rows(encoder.encode([*map(meaningful_part, each)], None, ignore_progress, ""))
        for each in (texts, descriptions)
    )
    return {"keywords": (words.transform(descriptions) @ of_posts.T).toarray(), "cosine": described @ posts.T}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=DESCRIPTIONS, default=list(DESCRIPTIONS))
    parser.add_argument("--words", action="store_true", help="fit without an encoder")
    options = parser.parse_args()
    for name in options.sets:
        posts = labelled_posts(name)
        described = {
            label: text for label, text in DESCRIPTIONS[name].items() if label in set(posts["label"])
        }
        fit = stbtm.fit(
            posts.drop(columns="label"), topics=10, seed=1, encoder=None if options.words else ENGLISH
        ).fit
        plain = {} if options.words else baselines(posts["text"], [*described.values()])
        results = {}
        for number, (label, description) in enumerate(described.items()):
            truth = (posts["label"] == label).to_numpy()
            results[label] = {
                method: average_precision_score(truth, scores[number]) for method, scores in plain.items()
            } | score(fit, description, truth)
        table = pd.DataFrame(results).T
        table.loc["mean"] = table.mean()
        absent = [int(new_theme(fit, "absent", text).members(fit).sum()) for text in ABSENT]
        print(f"{name}\n{table.round(3).to_string()}\nposts of absent subjects: {absent}\n")


if __name__ == "__main__":
    main()
