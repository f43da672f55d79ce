"""Tables that go beside the posts, such as a list of who follows whom."""

import pandas as pd

from stbtm.errors import InputError
from stbtm.reading.cells import as_text
from stbtm.reading.containers import Source, open_containers
from stbtm.reading.fields import find_column, list_columns
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import ReadOptions

_AUTHOR_COLUMNS = ("user", "handle", "screen_name", "username", "author", "account", "user_id")
_FOLLOW_COLUMNS = {
    "follower": ("follower", "source", "from", "user"),
    "followee": ("followee", "followed", "following", "friend", "target", "to"),
}


def read_table(source: Source, key_column: str) -> pd.DataFrame:
    """Every column as text. `key_column` is a name that the header is likely to hold, which helps to find it."""
    ledger = Ledger()
    with open_containers(source, ReadOptions({"user": key_column}, header=True)) as containers:
        parts = [
            pd.DataFrame(
                {name: as_text(batch[name]).to_pandas() for name in batch.schema.names if name != LINE}
            )
            for container in containers
            for batch in container.batches(ledger)
        ]
    if ledger.counts[Fate.BROKEN]:
        raise InputError(
            f"The table has broken lines. The first is {ledger.examples[Fate.BROKEN][0]}. Mend them."
        )
    if ledger.counts[Fate.CUT_OFF]:
        raise InputError(f"{ledger.examples[Fate.CUT_OFF][0].file} is cut off. Export or download it again.")
    if not parts:
        raise InputError("The table has no rows. Choose one with a header and at least one row.")
    return pd.concat(parts, ignore_index=True)


def as_handles(names: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(names, use_na_sentinel=False)
    handles = distinct.str.strip().str.lstrip("@").str.normalize("NFC").str.lower()
    return pd.Series(handles.where(handles != "").take(codes), names.index, name=names.name)


def read_follows(source: Source) -> pd.DataFrame:
    """`follower, followee`, as handles in lower case."""
    table, follows = read_table(source, "follower"), {}
    for role, usual_names in _FOLLOW_COLUMNS.items():
        column = next(filter(None, (find_column(name, list(table)) for name in usual_names)), None)
        if column is None:
            raise InputError(
                f"The follow list needs the columns follower and followee. {list_columns(list(table))}"
            )
        follows[role] = as_handles(table[column])
    return pd.DataFrame(follows).dropna()


def read_authors(source: Source) -> pd.DataFrame:
    """Its other columns, indexed by handle in lower case."""
    table = read_table(source, "user").drop_duplicates()
    key = next(filter(None, (find_column(name, list(table)) for name in _AUTHOR_COLUMNS)), None)
    if key is None:
        raise InputError(
            f"The table of authors needs a column called user or handle. {list_columns(list(table))}"
        )
    handles = as_handles(table.pop(key))
    table = (
        table.apply(lambda column: column.str.strip())
        .replace("", None)
        .set_axis(handles)[handles.notna().array]
    )
    if table.index.has_duplicates:
        raise InputError(
            f"The table has several rows for {table.index[table.index.duplicated()][0]!r}. Keep one."
        )
    return table
