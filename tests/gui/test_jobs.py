import gc
import threading
import weakref
from functools import partial

import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject

from workbench.errors import WorkbenchError
from workbench.gui.jobs import Jobs, Latest


def test_a_job_works_in_a_thread_and_answers_in_the_windows(session, settle):
    seen = []
    session.jobs.start(
        "Job",
        lambda _: threading.current_thread(),
        lambda worker: seen.extend([worker, threading.current_thread()]),
    )
    settle(session)
    assert [thread is threading.main_thread() for thread in seen] == [False, True]


def test_a_failed_job_is_reported_and_a_cancelled_one_is_not(session, settle, errors):
    def endless(progress):
        while True:
            progress.step(0.5)

    done = []
    session.jobs.start("Endless", endless, done.append).cancel()
    session.jobs.start("Failing", lambda _: 1 / 0, done.append)
    settle(session)
    assert isinstance(errors.pop(), ZeroDivisionError)
    assert not done


def test_nothing_is_delivered_once_the_jobs_are_stopped(session, qtbot):
    done = []
    session.jobs.start("Job", lambda _: 1, done.append)
    session.jobs.stop()
    session.jobs.wait()
    qtbot.wait(5)
    assert not done


def test_a_finished_job_lets_go_of_what_its_callbacks_held(session, settle, qapp):
    job = session.jobs.start("Job", lambda _: None)
    held = Figure()
    job.finished.connect(partial(lambda *_: None, job, held))
    watched = weakref.ref(held)
    del job, held
    settle(session)
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert watched() is None


def test_only_the_latest_request_is_delivered(session, settle):
    latest, release = Latest(session, session.jobs, "Job"), threading.Event()
    ran, seen = [], []
    latest.ended.connect(seen.append)
    for name in ("first", "second", "third"):
        latest.request(
            lambda _, name=name: release.wait() and (ran.append(name) or name), seen.append
        )
    release.set()
    settle(session)
    assert (ran, seen, latest.busy) == (["first", "third"], ["third", False], False)


def test_a_request_that_the_user_stops_says_so_and_a_dropped_one_is_silent(session, settle):
    latest, seen = Latest(session, session.jobs, "Job", quiet=False), []
    latest.ended.connect(seen.append)
    latest.request(lambda _: "dropped", seen.append)
    latest.cancel()
    settle(session)
    latest.request(lambda _: "stopped", seen.append)
    session.jobs.shown[0].cancel()
    settle(session)
    assert seen == [True]


def test_an_outdated_refusal_is_dropped_but_a_bug_is_reported(session, settle, errors):
    def refuse(_):
        raise WorkbenchError("No")

    latest, seen = Latest(session, session.jobs, "Job"), []
    for outdated in (refuse, lambda _: 1 / 0):
        latest.request(outdated, seen.append, seen.append)
        latest.request(refuse, seen.append, seen.append)
        settle(session)
    assert isinstance(errors.pop(), ZeroDivisionError)
    assert list(map(str, seen)) == ["No", "No"]


@pytest.mark.parametrize("is_left_behind", [False, True])
def test_what_a_job_holds_is_freed_in_the_windows_thread(session, settle, is_left_behind):
    """A Qt object that is freed in another thread leaves its timers behind, to crash Qt later."""
    freed_in, release = [], threading.Event()

    def holder():
        held = QObject()
        weakref.finalize(held, lambda: freed_in.append(threading.current_thread()))
        return lambda _: held and release.wait()

    jobs = Jobs()
    jobs.start("Job", holder(), on_done=holder(), on_error=holder())
    if is_left_behind:
        jobs.stop()
    release.set()
    jobs.wait()
    settle(session)
    del jobs
    session.jobs.start("The next job", lambda _: None)
    settle(session)
    gc.collect()
    assert freed_in == [threading.main_thread()] * 3
