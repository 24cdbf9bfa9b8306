"""The fields that the endpoints share."""

import numpy as np
import pytest

from recipes.grammar.rows import Rows
from recipes.paper.endpoint import loss_fields


@pytest.mark.parametrize(
    ("name", "mean", "about"),
    [("model", 0.75, "the model's mean loss"), ("uniform", 0.125, "the comparator's mean loss")],
)
def test_each_loss_is_a_weighted_mean_from_zero_to_the_greatest(name, mean, about):
    columns = {"game": [0, 1], "model": [0, 1], "uniform": [0.5, 0], "weight": [1, 3]}
    rows = Rows(2, {key: np.array(column) for key, column in columns.items()})
    field = loss_fields(greatest=2)[name]
    assert (field.reduce(rows), field.span, field.about) == (mean, (0, 2), about)
