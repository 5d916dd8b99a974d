"""Which processes work together, and where each can be reached."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfnb._src.base import protos


class ClusterSpec:
    """Jobs by name, each with the address of each of its tasks.

    >>> cluster = tf.train.ClusterSpec({"worker": ["localhost:2222", "localhost:2223"]})
    >>> cluster.num_tasks("worker"), cluster.task_address("worker", 1)
    (2, 'localhost:2223')
    """

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster._jobs
        elif not isinstance(cluster, Mapping):
            if not isinstance(cluster, protos.ClusterDef):
                raise TypeError(f"A cluster is a dict of jobs or a ClusterDef, not {cluster!r}.")
            cluster = {job.name: dict(job.tasks) for job in cluster.job}
        self._jobs: dict[str, dict[int, str]] = {
            job: _tasks_of(job, tasks) for job, tasks in cluster.items()
        }

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def _job(self, job_name: str) -> dict[int, str]:
        if job_name not in self._jobs:
            raise ValueError(f"The cluster has no job {job_name!r}. It has {self.jobs}.")
        return self._jobs[job_name]

    def num_tasks(self, job_name: str) -> int:
        return len(self._job(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        return list(self._job(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        if task_index not in self._job(job_name):
            raise ValueError(
                f"The job {job_name!r} has no task {task_index!r}. It has "
                f"{self.task_indices(job_name)}."
            )
        return self._jobs[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        """The addresses by index, with None where the job has no such task."""
        tasks = self._job(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def as_dict(self) -> dict[str, Any]:
        """Each job as a list of addresses, or as a dict by index if it has gaps."""
        return {
            job: list(tasks.values()) if len(tasks) == max(tasks, default=0) + 1 else dict(tasks)
            for job, tasks in self._jobs.items()
        }

    def as_cluster_def(self) -> Any:
        jobs = [protos.JobDef(name=job, tasks=tasks) for job, tasks in sorted(self._jobs.items())]
        return protos.ClusterDef(job=jobs)

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return self._jobs == (other._jobs if isinstance(other, ClusterSpec) else other)

    def __repr__(self) -> str:
        return f"ClusterSpec({dict(sorted(self.as_dict().items()))})"


def _tasks_of(job: Any, tasks: Any) -> dict[int, str]:
    if not isinstance(job, str):
        raise TypeError(f"The name of a job must be a string, not {job!r}.")
    if not isinstance(tasks, (Mapping, list, tuple)):
        raise TypeError(f"The tasks of job {job!r} must be a list of addresses, not {tasks!r}.")
    pairs = tasks.items() if isinstance(tasks, Mapping) else enumerate(tasks)
    found = {int(index): address for index, address in pairs}  # JSON's keys are all strings
    for address in found.values():
        if not isinstance(address, str):
            raise TypeError(f"An address in job {job!r} must be like 'host:port', not {address!r}.")
    return dict(sorted(found.items()))
