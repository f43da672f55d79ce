"""How much more of their posts some authors, places or times give to each topic, other things being equal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from stbtm.comparing.groups import Cuts, as_list, built_in, subject_keys
from stbtm.comparing.regression import Regression
from stbtm.comparing.terms import Term, Variable, cells_of, design_of, named, term_names, terms_of
from stbtm.errors import InputError
from stbtm.model.executor import one_blas_thread
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.roles import Role, with_roles
from stbtm.themes.checks import population
from stbtm.themes.theme import theme_of
from stbtm.topics.comparison import LEAST_AUTHORS


def effects(
    model: Selection,
    of: str,
    controls: str | Sequence[str] = (),
    reference: str | None = None,
    topics: int | str | Sequence[int | str] | None = None,
    categories: str | Sequence[str] = (),
    cuts: Cuts = None,
) -> pd.DataFrame:
    """How each topic's share differs with a trait of the posts or their authors, as stm's `estimateEffect`.

    Parameters
    ----------
    of
        Whatever `shares` groups by, or a column of numbers. "party*month" gives the parties' gap in each month.
    controls
        What to hold equal, named in the same way.
    reference
        The category that the others are compared with. By default the one with most posts, or the first period.
    topics
        One or several topics' ids or themes' names. By default, every topic.
    categories
        Columns whose numbers are codes, and not amounts.
    cuts
        The dates that divide "phase", as for `shares`.

    Returns
    -------
    A row for each `topic, label` and `term`, which compares a `group` with the `reference`, `within` a level of an
    interaction. `estimate` is in shares, so 0.04 is 4 points; `low` and `high` bound its 95% interval, with errors
    clustered by author. `p_adjusted` corrects `p` for all topics and terms. `posts` and `authors` are those that the
    term compares, `all_posts` and `all_authors` those of the regression, and `posts_left_out` lack a value.
    A side with under 5 authors, or a shared model, gives no interval.

    Example
    -------
    >>> model.effects("behavior", controls=["week"], reference="post")
    """
    from statsmodels.stats.multitest import fdrcorrection  # slow to import

    question = _Question([named(model, text) for text in (of, *as_list(controls))], as_list(categories), cuts)
    keys, tables = subject_keys(model, topics), []
    themes = [key for key in keys if isinstance(key, str)]
    if len(themes) < len(keys):  # all topics are tested, so that choosing one does not change its p_adjusted
        posts, column = model.counted, np.cumsum(np.bincount(model.topic_ids)) - 1
        members = sparse.csr_array(
            (np.ones(len(posts), bool), column[posts.topic], np.arange(len(posts) + 1)),
            (len(posts), len(model.topic_ids)),
        )
        tables.append(_estimated(model, question, reference, posts, model.labelled(), members))
    if themes:
        posts = population(model, themes[0])
        marks = np.column_stack([posts.of(theme_of(model, theme).members(model.fit)) for theme in themes])
        names = pd.DataFrame({"topic": themes, "label": themes})
        tables.append(_estimated(model, question, reference, posts, names, sparse.csr_array(marks)))

    table = pd.concat(tables, ignore_index=True)
    tested = table["p"].notna()
    table.loc[tested, "p_adjusted"] = fdrcorrection(table.loc[tested, "p"])[1]
    table = pd.concat([table[table["topic"] == key] for key in keys], ignore_index=True)
    table.attrs = tables[0].attrs
    return with_roles(table, topic=Role.LABEL if themes else Role.PLAIN)


class _Question(NamedTuple):
    parts: list[tuple[str, ...]]  # the names in `of`, then those in each control
    categories: list[str]
    cuts: Cuts

    def variables(self, model: Selection, posts: Posts) -> tuple[list[Variable], np.ndarray]:
        """The variables at the posts that have them all, and those posts' positions."""
        names = list(dict.fromkeys(name for part in self.parts for name in part))
        if any(names[0] in part for part in self.parts[1:]):
            raise InputError(
                f"The effect of {names[0]} cannot be estimated with it held equal. Take it out of the controls."
            )
        if unused := [name for name in self.categories if name not in names]:
            raise InputError(f"categories names {unused[0]!r}, which is neither compared nor a control.")
        if as_list(self.cuts) and "phase" not in [built_in(model, name) for name in names]:
            raise InputError('Cuts divide time into phases. Use "phase" as a variable, or leave them out.')
        variables = [Variable.of(model, posts, name, name in self.categories, self.cuts) for name in names]
        complete = np.flatnonzero(np.logical_and.reduce([variable.codes >= 0 for variable in variables]))
        if len(complete) == 0:
            raise InputError(
                f"No counted post has a value for {' and '.join(names)}. Choose others, or widen the filter."
            )
        variables = [variable.at(complete) for variable in variables]
        if len(variables[0].values) == 1:
            raise InputError(f"All these posts have the same {names[0]}, so there is nothing to compare.")
        return variables, complete


def _estimated(
    model: Selection,
    question: _Question,
    reference: str | None,
    posts: Posts,
    subjects: pd.DataFrame,
    members: sparse.csr_array,
) -> pd.DataFrame:
    """A row for each of `subjects` and each term. `members` is posts by subjects."""
    variables, complete = question.variables(model, posts)
    cell, in_cells = cells_of(variables)
    sizes, by_name = np.bincount(cell), {variable.name: variable for variable in in_cells}
    asked, *held = ([by_name[name] for name in names] for names in question.parts)
    base = _reference(asked[0], reference, sizes)
    design, terms = design_of(asked, held, base, sizes), terms_of(asked, base, sizes)
    members = members if len(complete) == len(posts) else members[complete]
    with one_blas_thread():  # on a busy machine, threads make its many small products far slower
        regression = Regression(design, cell, posts.author_group[complete], members.tocoo())
        fewest = np.array([min(map(regression.authors_in, term.sides)) for term in terms])
        reach, p = _tested(regression, terms, (fewest >= LEAST_AUTHORS) & (not model.is_shared))
    if not regression.is_estimable[: len(terms)].any():
        raise InputError(
            f"The effect of {asked[0].name} cannot be told apart from that of {' and '.join(list(by_name)[1:])}, "
            "as the one follows from the other. Leave one out."
        )

    estimate = regression.estimates[: len(terms)]
    measures = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach, "p": p}

    def authors_in(cells: np.ndarray) -> float:
        return np.nan if model.is_shared else regression.authors_in(cells)

    table = subjects.merge(_described(terms, asked), how="cross").assign(
        **{name: values.T.ravel() for name, values in measures.items()},
        p_adjusted=np.nan,
        posts=np.tile([sizes[term.cells].sum() for term in terms], len(subjects)),
        authors=np.tile([authors_in(term.cells) for term in terms], len(subjects)),
        all_posts=len(cell),
        all_authors=authors_in(sizes > 0),
        posts_left_out=len(posts) - len(cell),
    )
    first, last = asked[0].role, asked[-1].role
    return with_roles(table, group=first, reference=first, within=last, term=_role_of_both(first, last))


def _reference(variable: Variable, reference: str | None, posts: np.ndarray) -> int:
    if reference is None:
        return 0 if variable.is_ordered else int(np.bincount(variable.codes, posts).argmax())
    if variable.is_number:
        raise InputError(
            f"{variable.name} holds numbers, which have no reference. If they are codes, name it in categories."
        )
    return variable.position(reference)


def _tested(regression: Regression, terms: Sequence[Term], enough: np.ndarray) -> np.ndarray:
    """Half of each 95% interval, and each p-value, as terms by topics.

    A few authors may all happen to pass a topic by, and their residuals then show no variance. So no interval is
    narrower than it would be if they varied as the topic's other authors do.
    """
    chosen = np.flatnonzero(enough & regression.is_estimable[: len(terms)])
    tested = np.full((2, len(terms), regression.hits.shape[1]), np.nan)
    if len(chosen):
        errors, size = regression.errors(chosen), np.abs(regression.estimates[chosen])
        share = np.array([regression.share_in(terms[term].cells) for term in chosen.tolist()])
        usual = np.sqrt(errors.usual * np.where((share > 0) & (share < 1), share * (1 - share), np.nan))
        own = np.maximum(np.sqrt(errors.clustered), np.finfo(float).eps)
        tested[0, chosen] = np.maximum(
            special.stdtrit(errors.freedom, 0.975) * own, special.ndtri(0.975) * usual
        )
        tested[1, chosen] = 2 * np.maximum(
            special.stdtr(errors.freedom, -size / own), special.ndtr(-size / usual)
        )
    return tested


def _described(terms: Sequence[Term], asked: Sequence[Variable]) -> pd.DataFrame:
    table = pd.DataFrame([term[:2] for term in terms], columns=["group", "reference"], dtype="str")
    levels = None
    if len(asked) == 2:
        levels = table["within"] = pd.Series([term.within for term in terms])
        if asked[1].is_time:
            levels = levels.map(dict(zip(asked[1].values, asked[1].names(), strict=True)))
    table.insert(0, "term", term_names(table, levels))
    return table


def _role_of_both(first: Role, second: Role) -> Role:
    """A term's name quotes values of both variables, and the policy cannot find a place's name in a sentence."""
    return Role.UNKNOWN if {first, second} & {Role.UNKNOWN, Role.PLACE} else Role.TEXT
