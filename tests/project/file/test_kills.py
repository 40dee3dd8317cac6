import pytest

from benchmarks.kills import ACTIVITIES, kill_once


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_a_kill_at_a_random_moment_loses_nothing(activity, tmp_path):
    kill_once(activity, 0, tmp_path)
