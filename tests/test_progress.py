from workbench.progress import TimeLeft


def test_the_time_left_follows_the_recent_pace():
    now = 0
    left = TimeLeft(lambda: now)
    said = {}
    for now in range(1, 1000):
        # Half of the bar goes in ten seconds, and the rest in a thousand.
        said[now] = left.at(now / 20 if now < 10 else 0.5 + (now - 10) / 2000)
    assert (said[5], said[410], said[980]) == ("", "about 10 minutes left", "about 30 seconds left")


def test_work_that_is_resumed_does_not_count_as_pace():
    now = 0
    left = TimeLeft(lambda: now)
    for now in range(1, 30):
        said = left.at(now / 1000 + (0.37 if now > 3 else 0))
    assert said == "about 10 minutes left"
