"""Policy files for tests to play."""

from piglet.brains.policy import encode_policy


def write_policy(policy, path):
    path.write_bytes(encode_policy(policy))
