"""Times that are right on a GPU too, where a kernel has only been queued when its call returns."""

from __future__ import annotations

import time

import torch


class Moment(int):
    """A time on the host's clock, with a CUDA event that marks the same point in a GPU's queue."""

    event: torch.cuda.Event
    device: torch.device


def now(device: torch.device) -> int:
    """As `time.perf_counter_ns`, for work on a device. It never waits."""
    if device.type != "cuda":
        return time.perf_counter_ns()
    moment = Moment(time.perf_counter_ns())
    moment.event, moment.device = torch.cuda.Event(enable_timing=True), device
    moment.event.record(torch.cuda.current_stream(device))
    return moment


def end_of(start: int) -> int:
    """The time now, on the device that `start` was taken on."""
    return now(start.device) if isinstance(start, Moment) else time.perf_counter_ns()


def duration(start: int, end: int) -> int:
    """The nanoseconds that the device spent. It waits for a GPU, so ask only when someone looks."""
    if isinstance(start, Moment) and isinstance(end, Moment):
        end.event.synchronize()
        return round(start.event.elapsed_time(end.event) * 1e6)
    return end - start
