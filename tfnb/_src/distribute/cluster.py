"""Joining a cluster, and knowing which of its tasks are alive.

Each task serves a torch.distributed store at its own address. That is how the others first find
it, and the store's answering, which needs no Python, is its sign of life.
"""

from __future__ import annotations

import concurrent.futures
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from torch.distributed import TCPStore

from tfnb._src.base import errors
from tfnb._src.core import deadlines
from tfnb._src.distribute.cluster_spec import ClusterSpec

JOIN_SECONDS = 300.0
SILENCE_SECONDS = 10.0  # after which a task that has not answered counts as gone
TRAINING_JOBS = ("chief", "worker")  # in the order of their ranks


class Task(NamedTuple):
    job: str
    number: int
    host: str
    port: int

    @property
    def name(self) -> str:
        return f"/job:{self.job}/replica:0/task:{self.number}"

    @property
    def is_on_loopback(self) -> bool:
        return self.host in ("localhost", "::1") or self.host.startswith("127.")

    def __str__(self) -> str:
        return f"{self.name} at {self.host}:{self.port}"


def training_tasks(cluster: ClusterSpec, job: Any, index: Any) -> tuple[list[Task], int]:
    """The tasks that train, by rank, and the rank of one of them."""
    if job is None or index is None:
        raise ValueError(
            "There is a cluster, but no task type and index to say which task this is."
        )
    cluster.task_address(job, index)
    if strange := set(cluster.jobs) - {*TRAINING_JOBS, "evaluator"} or {job} - {*TRAINING_JOBS}:
        raise ValueError(f"Only a 'chief' and 'worker' job can train, not {sorted(strange)}.")
    if "chief" in cluster.jobs and cluster.num_tasks("chief") > 1:
        raise ValueError("A cluster can have only one 'chief'.")
    jobs = [each for each in TRAINING_JOBS if each in cluster.jobs]
    tasks = [_task(cluster, each, number) for each in jobs for number in cluster.task_indices(each)]
    seen: dict[tuple[str, int], Task] = {}
    for task in tasks:
        if (other := seen.setdefault((task.host, task.port), task)) is not task:
            raise ValueError(
                f"Each task needs its own address, but {other.name} has that of {task}."
            )
    return tasks, [task[:2] for task in tasks].index((job, index))


def _task(cluster: ClusterSpec, job: str, number: int) -> Task:
    address = cluster.task_address(job, number)
    host, _, port = address.strip().rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise ValueError(
            f"The address of {job} {number} must be like 'host:port', not {address!r}."
        )
    return Task(job, number, host.strip("[]"), int(port))


class ClusterManager:
    """This process's place in a cluster. `tf.runtime.join_cluster` makes it."""

    def __init__(self, tasks: list[Task], rank: int, timeout_seconds: float) -> None:
        self._tasks, self._rank = tasks, rank
        self._gone: set[Task] = set()
        own = _serve(tasks[rank])
        own.set("cluster", self._roll())
        self._stores = {tasks[rank]: own}
        try:
            self._meet_the_others(timeout_seconds)
        except BaseException:
            self._stores.clear()  # frees the port for another try, though a traceback holds us
            del own
            raise

    def _roll(self) -> str:
        return ", ".join(map(str, self._tasks))

    def _meet_the_others(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        for task in self._tasks:
            if task not in self._stores:
                self._stores[task] = _connect(task, end, seconds)
        for task, store in self._stores.items():
            try:
                theirs = store.get("cluster").decode()
            except RuntimeError:
                raise unavailable(f"{task} went away while the cluster was being joined.") from None
            if theirs != self._roll():
                raise ValueError(
                    f"The tasks disagree about the cluster. This one has {self._roll()}, but "
                    f"{task.name} has {theirs}."
                )

    @property
    def task_name(self) -> str:
        """The task that this process is."""
        return self._tasks[self._rank].name

    def alive(self) -> dict[str, bool]:
        """For each task by name, whether it answers now. One that has gone never comes back."""
        end = time.monotonic() + SILENCE_SECONDS
        asked = {
            task: in_background(store.num_keys)
            for task, store in self._stores.items()
            if task not in self._gone and task != self._tasks[self._rank]
        }
        for task, answer in asked.items():
            while not answer.done() and time.monotonic() < end:
                deadlines.check()
                concurrent.futures.wait([answer], deadlines.LONGEST_SLEEP_SECONDS)
            if not answer.done() or answer.exception() is not None:
                self._gone.add(task)
        return {task.name: task not in self._gone for task in self._tasks}

    def check(self) -> None:
        """Raises an UnavailableError that names the tasks which have gone, if any has."""
        if not all(self.alive().values()):
            names = " and ".join(str(task) for task in self._tasks if task in self._gone)
            raise unavailable(
                f"{names} no longer answers: it has ended, was killed or is cut off. Start all "
                "the workers again, from a checkpoint."
            )

    def __repr__(self) -> str:
        return f"<ClusterManager of {self.task_name}, one of {len(self._tasks)} tasks>"


def _serve(task: Task) -> TCPStore:
    # Left to itself the store would listen on every interface, even for a cluster on loopback.
    family = socket.AF_INET6 if ":" in task.host else socket.AF_INET
    try:
        address = (task.host if task.is_on_loopback else "", task.port)
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise unavailable(f"This process cannot listen as {task}: {error.strerror}.") from None
    host, descriptor = _numeric(task), listener.detach()
    return TCPStore(
        host, task.port, is_master=True, wait_for_workers=False, master_listen_fd=descriptor
    )


def _numeric(task: Task) -> str:
    return "127.0.0.1" if task.host == "localhost" else task.host


def _connect(task: Task, end: float, seconds: float) -> TCPStore:
    """A client of a task's store, once that is up. torch's own wait could not be interrupted."""
    while True:
        try:
            socket.create_connection((_numeric(task), task.port), timeout=1).close()
            limit = timedelta(seconds=SILENCE_SECONDS)
            return TCPStore(_numeric(task), task.port, timeout=limit)
        except (OSError, RuntimeError) as error:
            if time.monotonic() > end:
                raise unavailable(
                    f"{task} did not join within {seconds:g} s ({str(error).splitlines()[0]}). "
                    "Every task of the cluster must be started."
                ) from None
            time.sleep(deadlines.LONGEST_SLEEP_SECONDS)


def in_background(function: Callable[[], Any]) -> concurrent.futures.Future[Any]:
    """Calls something that may never return, on a thread that cannot keep Python from ending."""
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()

    def call() -> None:
        try:
            future.set_result(function())
        except RuntimeError as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def unavailable(message: str) -> errors.UnavailableError:
    return errors.UnavailableError(None, None, message)
