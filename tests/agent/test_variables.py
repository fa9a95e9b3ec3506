"""What she takes each byte of RAM to be, from how it changes."""

import numpy as np

from piglet.agent.explorer.observers import step_for
from piglet.agent.explorer.variables import Variables

SIZE, FLAG, SCORE = 16, 2, 8


def test_a_flag_that_rises_in_every_rollout_is_no_score():
    variables = Variables(SIZE)
    for points in range(40):
        ram = np.zeros(SIZE, np.uint8)
        ram[SCORE] = points
        step = step_for(ram)
        ram[SCORE], ram[FLAG] = points + 1, 0x80
        step.add_values()
        variables.restored()
        variables.watch(step)
    variety = np.zeros(SIZE, np.int64)
    variety[FLAG], variety[SCORE] = 1, 40
    variables.update(variety)
    assert variables.scores.nonzero()[0].tolist() == [SCORE]
