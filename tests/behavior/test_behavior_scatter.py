from itertools import combinations, product

import numpy as np
import pytest

from stbtm.behavior.scatter import GROWTH, place_labels

PLOT = np.array([280, 400])


def overlap(first, second):
    (middle, half), (other, other_half) = first, second
    return all(abs(middle[axis] - other[axis]) < half[axis] + other_half[axis] for axis in (0, 1))


@pytest.mark.parametrize(("topics", "spread"), [(1, 0), (8, 0), (20, 25), (80, 60)])
def test_labels_cover_nothing_and_stay_in_a_plot_of_any_size(topics, spread):
    random = np.random.default_rng(topics)
    dots, radii = random.normal(PLOT / 2, spread, (topics, 2)).clip(0, PLOT), random.uniform(4, 11, topics)
    labels = place_labels(dots, radii, [(f"{each} · rain, snow", str(each)) for each in range(topics)], PLOT)
    assert len(labels) >= min(topics, 50) and len({label.dot for label in labels}) == len(labels)
    assert all(label.text.split()[0] == str(label.dot) for label in labels)
    for growth in product(*(np.linspace(1, most, 4) for most in GROWTH)):
        boxes = [(dots[label.dot] * growth + label.offset, label.half) for label in labels]
        discs = [(dot * growth, (radius, radius)) for dot, radius in zip(dots, radii, strict=True)]
        assert not any(overlap(*pair) for pair in (*combinations(boxes, 2), *product(boxes, discs)))
        assert all(
            (middle >= half).all() and (middle + half <= PLOT * growth).all() for middle, half in boxes
        )


def test_a_dot_lies_at_its_topics_shares(demo_model):
    figure, table = demo_model.plot.behavior_map(), demo_model.behaviors()
    dots = figure.data[-1]
    for values, axis in ((dots.x, figure.layout.xaxis), (dots.y, figure.layout.yaxis)):
        behavior = axis.title.text.split("“")[1].split("”")[0]
        assert list(values) == pytest.approx(table[behavior].tolist())
