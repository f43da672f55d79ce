"""The example upload. `python -m stbtm.demo.example` rewrites it from the recipe."""

import pandas as pd

from stbtm.demo.generator import Demo, generate
from stbtm.resources import DATA

EXAMPLE_FILE = DATA / "example_posts.csv"
CITIES = ["New York", "Honolulu", "Oslo", "Sydney"]
TOPICS = ["subway", "surf", "snow", "coffee", "advice", "whale"]


def example_posts(demo: Demo) -> pd.DataFrame:
    """600 posts on few enough topics and cities for so small a file to show them."""
    chosen = demo.truth["city"].isin(CITIES) & demo.truth["topic"].isin(TOPICS)
    return demo.posts[chosen].sample(600, random_state=0).sort_index()


if __name__ == "__main__":
    example_posts(generate()).to_csv(EXAMPLE_FILE, index=False, date_format="%Y-%m-%dT%H:%M:%SZ")
