import numpy as np
import pytest
from PIL import ImageColor

from piglet.pictures import style
from piglet.pictures.plot import line_plot


@pytest.mark.parametrize("first", [0, 1000])
def test_a_line_spans_the_plot_wherever_it_begins(first):
    image = np.array(line_plot("", {"a": [(first, 1), (first + 10, 2)]}, "frames"))
    inked = (image == ImageColor.getrgb(style.SERIES[0])).all(axis=2).any(axis=0)
    assert inked.mean() > 0.75


def test_on_a_log_scale_each_power_of_ten_is_as_far_from_the_last():
    def rise_at(x):
        steps = {"a": [(0, 0), (x, 0), (x, 10), (100_000, 10)]}
        image = np.array(line_plot("", steps, "frames", log_from=10))
        return (image[160] == ImageColor.getrgb(style.SERIES[0])).all(axis=1).argmax()

    first, second, third = map(rise_at, (100, 1000, 10_000))
    assert second - first == pytest.approx(third - second, abs=2)
    assert second > first > 0


def test_a_greater_value_is_drawn_higher():
    def row_of(y):
        image = np.array(line_plot("", {"a": [(0, y), (9, y)]}, "frames", span=(0, 10)))
        return (image[:, 300] == ImageColor.getrgb(style.SERIES[0])).all(axis=1).argmax()

    assert 0 < row_of(8) < row_of(5) < row_of(2)
