"""The figures of how topics are posted."""

from stbtm.behavior import models, tables
from stbtm.behavior.charts import (
    ENTROPY_TITLE,
    behavior_bars,
    behavior_chart,
    behavior_palette,
    entropy_chart,
    leaders_chart,
    split_chart,
)
from stbtm.behavior.scatter import axis_titles, behavior_scatter, corner_behaviors
from stbtm.behavior.tables import behavior_table, named_shares, overall_shares
from stbtm.charts.captions import sample_size, subject
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, percent
from stbtm.errors import InputError, advice
from stbtm.model.settings import check_choice, check_whole
from stbtm.sampling.kinds import KINDS

MIX = "A topic's mix (entropy, in nats) is 0 where all its posts behave alike, and highest where behaviors are even."
_SHARE = "Share of the topic's posts (%)"
_SEE_SPLITS = advice(
    "behavior_splits() lists those that are.", command="Choose another.", page="Choose another."
)


@figure
def behaviors(source: Source, entropy: bool = False) -> Drawing:
    """Each topic's shares of posts, retweets, replies and so on.

    Parameters
    ----------
    entropy
        Whether to write beside each bar how mixed its behaviors are.

    Example
    -------
    >>> model.plot.behaviors()
    """
    table = source.ask(behavior_table)
    chart = behavior_chart(named_shares(table.set_index("topic"), source.behaviors), source.labels, entropy)
    note = f"A bar is all of a topic's counted posts. {f'{MIX} ' * entropy}{sample_size(source)}"
    return Drawing(chart, table, "How each topic is posted", note, _SHARE)


@figure
def topic_behaviors(source: Source, topic: int = 0, top: int = 10) -> Drawing:
    """One topic's commonest behaviors.

    Parameters
    ----------
    topic, top
        A topic's id or a theme's name, and the most behaviors to draw.

    Example
    -------
    >>> model.plot.topic_behaviors(0)
    """
    title, topics = f"Behaviors in {subject(source, topic)}", source.ask(behavior_table).set_index("topic")
    shares = named_shares(topics, source.behaviors).T[topic].dropna().nlargest(check_whole("top", top, 1))
    table = shares.rename_axis("behavior").reset_index(name="share")
    note = f"Shares are of its {counted(topics['posts'][topic], 'counted post')}."
    return Drawing(behavior_bars(table, source.behaviors), table, title, note, _SHARE)


@figure
def behavior_map(source: Source, marked: int | None = None, triangle: bool = False) -> Drawing:
    """The topics as dots, by their shares of two behaviors, such as replies and retweets.

    Parameters
    ----------
    marked
        The id of a topic to ring.
    triangle
        Whether to draw them among three behaviors, as Qiu et al. do, if the posts have that many.

    Example
    -------
    >>> model.plot.behavior_map()
    """
    table, overall = source.ask(behavior_table), source.ask(overall_shares)
    topics, corners = table.set_index("topic"), corner_behaviors(overall)
    if len(corners) < 2:
        raise InputError("These posts have fewer than two behaviors, so there is nothing to compare.")
    triangle = triangle and len(corners) == 3
    shares = named_shares(topics, source.behaviors)
    chart = behavior_scatter(shares, overall, topics["posts"], source.labels, marked, triangle)
    title, note = "The topics by how they are posted", "A dot is a topic, and a larger one has more posts."
    if not triangle:
        note += f" A dotted line marks the share among all posts. {sample_size(source)}"
        return Drawing(chart, table, title, note, *axis_titles(overall))
    note += " The nearer a corner, the more of that behavior. ✚ is all posts."
    if others := overall.drop(corners).sum():
        note += f" Other behaviors, {percent(others)} of posts, do not move a dot."
    return Drawing(chart, table, title, f"{note} {sample_size(source)}")


@figure
def behavior_topics(source: Source, behavior: str | None = None, top: int = 4) -> Drawing:
    """The topics in which a behavior has the largest share.

    Parameters
    ----------
    behavior
        By default, the commonest that is not a plain post.
    top
        The most topics to draw.

    Example
    -------
    >>> model.plot.behavior_topics("reply")
    """
    overall, leaders = source.ask(overall_shares), source.ask(tables.behavior_topics, top)
    if behavior is None:
        behavior = max(source.behaviors, key=lambda each: (each != "post", overall[each]))
    check_choice("behavior", behavior, list(source.behaviors))
    table = leaders[leaders["behavior"] == behavior].reset_index(drop=True)
    chart = leaders_chart(table, behavior_palette(source.behaviors)[behavior])
    note = f"In all topics together its share is {percent(overall[behavior])}. {sample_size(source)}"
    return Drawing(chart, table, f"The topics with the largest share of “{behavior}”", note, _SHARE)


@figure
def behavior_entropy(source: Source, measure: str = "entropy") -> Drawing:
    """How far each model's topics keep to one behavior. It first fits the posts under the three other models.

    Parameters
    ----------
    measure
        "entropy" or "counted_entropy", as in `behavior_entropy()`.

    Example
    -------
    >>> model.plot.behavior_entropy()
    """
    check_choice("measure", measure, ("entropy", "counted_entropy"))
    table = source.ask(models.behavior_entropy)
    note = (
        f"A dot is a topic. A box has the median, the quartiles and, dashed, the mean. {MIX} "
        f"Each model is fitted once. {sample_size(source)}"
    )
    title = "How far each model's topics keep to one behavior"
    return Drawing(entropy_chart(table, measure), table, title, note, "Model", ENTROPY_TITLE)


@figure
def behavior_splits(source: Source, kind: str = "blda", precedent: int | None = None) -> Drawing:
    """A topic of Twitter-LDA, and the parts into which a model of behavior splits it. It first fits those models.

    Parameters
    ----------
    kind
        The model that splits: "blda" or "stbtm".
    precedent
        The topic's id in `behavior_splits()`. By default, that whose parts behave most differently.

    Example
    -------
    >>> model.split(0).plot.behavior_splits("stbtm")
    """
    splits = source.ask(models.behavior_splits, kind=kind)
    if splits.empty:
        raise InputError("No topic is split: each is nearest to a Twitter-LDA topic of its own.")
    precedent = splits["precedent"].iloc[0] if precedent is None else precedent
    if (table := splits[splits["precedent"] == precedent]).empty:
        raise InputError(f"Topic {precedent!r} of Twitter-LDA is not split. {_SEE_SPLITS}")
    title = f"How {KINDS[kind]} splits the topic “{table['label'].iloc[0]}”"
    note = (
        f"The first bar is the topic of Twitter-LDA, which ignores behavior. It has "
        f"{counted(table['posts'].iloc[0], 'post')}. The others are the topics of {KINDS[kind]} nearest to it. "
        f"{MIX}"
    )
    return Drawing(split_chart(table, named_shares(table, source.behaviors)), table, title, note, _SHARE)
