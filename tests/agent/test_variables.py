"""What she takes each byte of RAM to be, from how it changes."""

import numpy as np

from piglet.agent.explorer.step import Step, classify_changes
from piglet.agent.explorer.variables import Variables

SIZE, FLAG, SCORE = 32, 2, 8


def test_a_flag_that_rises_in_every_rollout_is_no_score():
    variables = Variables(SIZE)
    for points in range(40):
        ram = np.zeros(SIZE, np.uint8)
        ram[SCORE] = points
        step = Step(ram, range(SIZE))
        ram[SCORE], ram[FLAG] = points + 1, 0x80
        step.compare(bytearray(1))
        variables.restored()
        classify_changes(variables.views, step)
    variables.update()
    assert variables.scores.nonzero()[0].tolist() == [SCORE]
