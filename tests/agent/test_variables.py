"""What she takes each byte of RAM to be, from how it changes."""

import numpy as np

from piglet.agent.explorer.observers import NOWHERE, VALUES, Step
from piglet.agent.explorer.variables import Variables

SIZE, FLAG, SCORE = 16, 2, 8


def test_a_flag_that_rises_in_every_rollout_is_no_score():
    variables = Variables(SIZE)
    for points in range(40):
        before, after = np.zeros((2, SIZE), np.uint8)
        before[SCORE], after[SCORE], after[FLAG] = points, points + 1, 0x80
        keys = np.array([VALUES + 256 * byte + int(after[byte]) for byte in (FLAG, SCORE)])
        variables.restored()
        variables.watch(Step(keys, keys, before, after, NOWHERE))
    variety = np.zeros(SIZE, np.int64)
    variety[FLAG], variety[SCORE] = 1, 40
    variables.update(variety)
    assert variables.scores.nonzero()[0].tolist() == [SCORE]
