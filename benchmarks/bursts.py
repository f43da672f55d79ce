"""List the ten best bursts of each source: a saved model, or a file of posts.

python benchmarks/bursts.py SOURCE ...
"""

import sys

import stbtm

COLUMNS = ["period", "start", "peak", "end", "score", "paper_score", "authors", "reach", "words"]

if __name__ == "__main__":
    for source in sys.argv[1:]:
        model = stbtm.load(source) if source.endswith(".stbtm") else stbtm.fit(source)
        table = model.bursts()
        print(f"{source}: {model.fit.corpus.posts:,} posts, {len(table)} bursts")
        print(table[COLUMNS].head(10).to_string(float_format="{:.1f}".format))
