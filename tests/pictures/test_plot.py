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
