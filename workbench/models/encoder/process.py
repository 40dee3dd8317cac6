"""The encoder's own process, which does one job at a time, in the order in which they come.

So a crash or a lack of memory ends only that process, and its memory is given back when it is idle.
Every job is short. A tuning is many jobs, and a sentence can be read between any two of them.
"""

import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.models.encoder import gpu, messages
from workbench.progress import SILENT, Progress
from workbench.wording import Tell

T = TypeVar("T")

IDLE_SECONDS = 90.0
#: The process is started again unasked only so many times in so many seconds.
_MOST_RESTARTS, _RESTART_SECONDS = 2, 300
_ENVIRONMENT = {
    # A file in the current folder must not be taken for a library.
    "PYTHONSAFEPATH": "1",
    # A matrix product is compiled and kept for each size. By default that grows to gigabytes.
    "LRU_CACHE_CAPACITY": "128",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "256",
    # glibc would hand each batch's arrays back to the system, and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    # Threads that spin while they wait would hold back the window's own work.
    "GOMP_SPINCOUNT": "30000",
    "KMP_BLOCKTIME": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_RESTARTED = "The encoder stopped ({}) and was started again. Nothing was lost."
_GPU_FAILED = "The graphics card failed ({}), so the encoder now uses the processor."
_GAVE_UP = (
    "The encoder keeps stopping ({}). Your trees are safe. It needs about 2 GB of free memory: "
    "close other programs, or choose Standard in the Parsers panel and press Train."
)
_is_hurried = ContextVar("is hurried", default=False)


class Held(NamedTuple):
    """Something large that the process keeps between jobs, so that it is seldom sent."""

    key: str
    #: This gives what it is made from, whenever the process does not have it.
    material: Callable[[], dict[str, Any]]


class _Stopped(Exception):
    """The process has ended, or cannot go on. The text says why, in a few words."""


class _WouldWait(Exception):
    """The process was asked from inside `without_waiting`."""


def ask(job: str, held: Held | None = None, progress: Progress = SILENT, **values: Any) -> Any:
    """The result of a function of `running.jobs`. Any thread may ask, and waits for its turn."""
    if _is_hurried.get():
        raise _WouldWait
    answer = _dispatcher.submit(lambda: _dispatcher.run(job, held, values))
    try:
        while True:
            with suppress(TimeoutError):
                return answer.result(timeout=0.1)
            progress.check()
    finally:
        answer.cancel()


def without_waiting(work: Callable[[], T], otherwise: Callable[[], T]) -> T:
    """Return what `work` gives, unless it needs more of the encoder than the cache has."""
    token = _is_hurried.set(True)
    try:
        return work()
    except _WouldWait:
        pass
    finally:
        _is_hurried.reset(token)
    return otherwise()


def release(held: Held) -> None:
    """Let the process drop what it holds. This neither waits for the process nor starts it."""
    values = {"key": held.key}
    _dispatcher.submit(lambda: _dispatcher.worker and _dispatcher.run("release", None, values))


def describe_device() -> str:
    """Say what the encoder runs on, starting it if need be."""
    name = ask("device")
    if name:
        return f"It runs on the graphics card ({name})."
    if not gpu.is_allowed():
        return "It runs on the processor: the graphics card is switched off."
    if _dispatcher.gpu_failed:
        return "It runs on the processor: the graphics card failed."
    return "It runs on the processor: it found no graphics card that it can use."


def switch_gpu(wanted: bool) -> None:
    """From the next job on, use the graphics card if it passes its test, or never."""
    gpu.allow(wanted)
    _dispatcher.gpu_failed = False
    _dispatcher.submit(_dispatcher.end_process)


def tell_failures_to(tell: Tell) -> None:
    """`tell` hears, in another thread, of each failure that has been overcome."""
    _dispatcher.tell = tell


def process_id() -> int | None:
    """The id of the process, if it is running."""
    worker = _dispatcher.worker
    return worker.process.pid if worker else None


def stop() -> None:
    """End the process once the waiting jobs are done, and forget its failures."""
    _dispatcher.submit(_dispatcher.end_process).result()
    _dispatcher.stops.clear()


class _Process:
    """One life of the process. It ends by itself when the workbench does, as its input closes."""

    def __init__(self) -> None:
        self.is_on_gpu = False
        paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        try:
            self.process = subprocess.Popen(
                extras.python_command("workbench.models.encoder.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=_ENVIRONMENT | os.environ | paths,
                # Ctrl+C is for the workbench, which then has a tuning saved.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkbenchError(f"The encoder could not be started. ({error})") from None

    def run(self, job: str, held: Held | None, values: dict[str, Any]) -> Any:
        request = {"job": job, "values": values, "key": held and held.key}
        reply = self._exchange(request)
        if held and "lacks" in reply:
            reply = self._exchange(request | {"material": held.material()})
        if "refusal" in reply:
            raise WorkbenchError(reply["refusal"])
        if "no_memory" in reply:
            raise _Stopped("too little memory")
        if "fault" in reply and self.is_on_gpu:
            raise _Stopped(reply["fault"])
        if "fault" in reply:
            raise RuntimeError(f"The encoder failed.\n{reply['traceback']}")
        return reply["result"]

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        try:
            messages.send(self.process.stdin, request)
            return messages.receive(self.process.stdout)
        except (EOFError, OSError):
            raise _Stopped("it crashed, or ran out of memory") from None

    def end(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class _Dispatcher:
    """Its one thread is the only one that starts, asks and ends the process."""

    def __init__(self) -> None:
        self.worker: _Process | None = None
        self.gpu_failed = False
        self.tell: Tell = lambda _: None
        #: These are the times at which the process stopped on the processor.
        self.stops: list[float] = []
        self._waiting: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = (
            queue.SimpleQueue()
        )
        #: The thread lives only while there is a process or a job.
        self._is_serving = False
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        answer: Future[Any] = Future()
        with self._lock:
            self._waiting.put((work, answer))
            if not self._is_serving:
                self._is_serving = True
                threading.Thread(target=self._serve, name="Encoder", daemon=True).start()
        return answer

    def _serve(self) -> None:
        while True:
            try:
                self._answer(*self._waiting.get(timeout=IDLE_SECONDS))
            except queue.Empty:
                self.end_process()
            with self._lock:
                if self.worker is None and self._waiting.empty():
                    self._is_serving = False
                    return

    @staticmethod
    def _answer(work: Callable[[], Any], answer: Future[Any]) -> None:
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(work())
            except Exception as error:
                answer.set_exception(error)

    def run(self, job: str, held: Held | None, values: dict[str, Any]) -> Any:
        while True:
            try:
                return self._started().run(job, held, values)
            except _Stopped as stopped:
                self._recover(str(stopped))

    def _started(self) -> _Process:
        if self.worker is None:
            self.worker = worker = _Process()
            if gpu.is_allowed() and not self.gpu_failed:
                # Once the libraries are loaded, even a failure to look for a GPU is the GPU's.
                worker.run("device", None, {})
                worker.is_on_gpu = True
                worker.is_on_gpu = worker.run("use_gpu", None, {})
        return self.worker

    def _recover(self, cause: str) -> None:
        was_on_gpu = self.worker and self.worker.is_on_gpu
        self.end_process()
        if was_on_gpu:
            self.gpu_failed = True
            self.tell(_GPU_FAILED.format(cause))
            return
        now = time.monotonic()
        self.stops = [*(then for then in self.stops if now - then < _RESTART_SECONDS), now]
        if len(self.stops) > _MOST_RESTARTS:
            raise WorkbenchError(_GAVE_UP.format(cause))
        self.tell(_RESTARTED.format(cause))

    def end_process(self) -> None:
        worker, self.worker = self.worker, None
        if worker:
            worker.end()


_dispatcher = _Dispatcher()
