import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stbtm
from stbtm.reading import read_posts
from stbtm.reading.duplicates import Duplicates

HEADER = "id,user,time,text\n"


@pytest.mark.parametrize("id_", ["7", "801496123456789123", "8.01496E+17", "respondent-7"])
@pytest.mark.parametrize(
    "other", ["bo,2024-03-14 09:05,rain", "ann,2024-03-14 09:06,rain", "ann,2024-03-14 09:05,sun"]
)
def test_another_author_time_or_text_is_another_post(write, id_, other):
    first = f"{id_},ann,2024-03-14 09:05,rain\n"
    counts = read_posts(write(f"{HEADER}{first}{id_},{other}\n{first}")).attrs["ledger"]
    assert (counts["posts"], counts["duplicate"]) == (2, 1)


def test_a_rounded_id_without_an_author_proves_nothing(write):
    assert len(read_posts(write("id,text\n" + "8.01496E+17,RT @crier: the bridge closes\n" * 3))) == 3


def test_a_cluster_keeps_every_post_of_a_panel(write, tmp_path, cluster):
    for wave, numbers in enumerate([range(120), range(100, 200)]):
        rows = (f"{10**12 + n % 10},u{n % 10},2024-03-14 09:05,snow slope powder day {n}\n" for n in numbers)
        write(HEADER + "".join(rows), f"{wave}.csv")
    info = stbtm.fit(tmp_path, topics=2, sweeps=2, cluster=cluster).info
    assert (info["posts"], info["left_out"]) == (200, {"duplicate": 20})


CELL = st.sampled_from(["a", "b", "ab", "é"])


@given(
    st.lists(st.tuples(CELL | st.none(), CELL | st.none(), st.sampled_from([None, 0, 1]), CELL), min_size=2)
)
@settings(deadline=None)
def test_duplicates_are_those_that_pandas_finds(rows):
    posts = pd.DataFrame(rows, columns=["id", "user", "time", "text"])
    posts = posts.astype({"id": "str", "user": "str"}).assign(time=pd.to_datetime(posts["time"], utc=True))
    duplicates = Duplicates()
    found = [duplicates.find(part, np.ones(len(part), bool)) for part in (posts[:1], posts[1:])]
    assert np.concatenate(found).tolist() == (posts.duplicated() & posts["id"].notna()).tolist()
