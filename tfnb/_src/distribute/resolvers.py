"""Resolvers find out what the cluster is, and which of its tasks this process is."""

from __future__ import annotations

import json
import os
from typing import Any

from tfnb._src.distribute.cluster_spec import ClusterSpec
from tfnb._src.distribute.one_machine import specs_of

_EXAMPLE = '{"cluster": {"worker": ["host:port", ...]}, "task": {"type": "worker", "index": 0}}'


class ClusterResolver:
    """Subclass it with a `cluster_spec`, and set `task_type` and `task_id`."""

    task_type: Any = None
    task_id: Any = None
    rpc_layer: str | None = None
    environment: str | None = ""

    def cluster_spec(self) -> ClusterSpec:
        raise NotImplementedError

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        """The address of a task: by default, of this one."""
        raise NotImplementedError

    def num_accelerators(
        self, task_type: Any = None, task_id: Any = None, config_proto: Any = None
    ) -> dict[str, int]:
        """How many GPUs a task has. Every task is taken to be like this one."""
        count = len(specs_of("GPU"))
        return {"GPU": count} if count else {}

    def _url(self, address: str, rpc_layer: str | None) -> str:
        protocol = rpc_layer or self.rpc_layer
        return f"{protocol}://{address}" if protocol and address else address


class SimpleClusterResolver(ClusterResolver):
    """A resolver that is simply told the answers.

    >>> cluster = tf.train.ClusterSpec({"worker": ["localhost:2222"]})
    >>> tf.distribute.cluster_resolver.SimpleClusterResolver(cluster).master("worker", 0)
    'localhost:2222'
    """

    def __init__(
        self,
        cluster_spec: ClusterSpec,
        master: str = "",
        task_type: str | None = None,
        task_id: int | None = None,
        environment: str = "",
        num_accelerators: dict[str, int] | None = None,
        rpc_layer: str | None = None,
    ) -> None:
        if not isinstance(cluster_spec, ClusterSpec):
            raise TypeError(f"`cluster_spec` must be a tf.train.ClusterSpec, not {cluster_spec!r}.")
        if not isinstance(master, str):
            raise TypeError(f"`master` must be a string, not {master!r}.")
        self._cluster, self._master, self._accelerators = cluster_spec, master, num_accelerators
        self.task_type, self.task_id = task_type, task_id
        self.environment, self.rpc_layer = environment, rpc_layer

    def cluster_spec(self) -> ClusterSpec:
        return self._cluster

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        is_named = task_type is not None and task_id is not None
        address = self._cluster.task_address(task_type, task_id) if is_named else self._master
        return self._url(address, rpc_layer)

    def num_accelerators(
        self, task_type: Any = None, task_id: Any = None, config_proto: Any = None
    ) -> dict[str, int]:
        return self._accelerators or {}


class TFConfigClusterResolver(ClusterResolver):
    """Reads the environment variable TF_CONFIG. Any argument given here takes its place."""

    def __init__(
        self,
        task_type: str | None = None,
        task_id: int | None = None,
        rpc_layer: str | None = None,
        environment: str | None = None,
    ) -> None:
        config = _tf_config()
        task = config.get("task", {})
        self.task_type = task.get("type") if task_type is None else task_type
        index = task.get("index") if task_id is None else task_id
        if index is not None and not str(index).isdecimal():
            raise _bad(f"the index of the task must be a whole number, not {index!r}")
        self.task_id = None if index is None else int(index)
        self.rpc_layer = rpc_layer or config.get("rpc_layer")
        self.environment = environment

    def cluster_spec(self) -> ClusterSpec:
        cluster = _tf_config().get("cluster", {})
        try:
            return ClusterSpec(cluster)
        except (TypeError, ValueError) as error:
            raise _bad(str(error).rstrip(".")) from None

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        if given := _tf_config().get("session_master"):
            return given
        cluster = self.cluster_spec()
        if sum(map(cluster.num_tasks, cluster.jobs)) <= 1:
            return ""
        job = self.task_type if task_type is None else task_type
        address = cluster.task_address(job, self.task_id if task_id is None else task_id)
        return self._url(address, rpc_layer)


def _tf_config() -> dict[str, Any]:
    text = os.environ.get("TF_CONFIG", "").lstrip("\ufeff").strip()
    try:
        config = json.loads(text or "{}")
    except ValueError as error:
        raise _bad(f"it is not JSON, such as json.dumps writes ({error})") from None
    if not isinstance(config, dict):
        raise _bad(f"it must be a JSON object, not {config!r:.80}")
    for key in ("cluster", "task"):
        if not isinstance(config.get(key, {}), dict):
            raise _bad(f'its "{key}" must be an object, not {config[key]!r:.80}')
    if "task" in config and "cluster" not in config and (others := set(config) - {"task"}):
        raise _bad(f'it has a "task" and {sorted(others)}, but no "cluster"')
    return config


def _bad(problem: str) -> ValueError:
    return ValueError(f"TF_CONFIG is wrong: {problem}. It should look like {_EXAMPLE}.")
