"""Stages that keep what they have read. Only a pass that reaches the end is kept."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Generator, Iterator
from typing import Any

from tfnb._src.base import errors
from tfnb._src.data.stages.files import read_elements
from tfnb._src.data.stages.stage import Stage, Transformation
from tfnb._src.data.structure import Element
from tfnb._src.filesystem import files, paths, streams
from tfnb._src.formats.records import tensors, tfrecord

Collector = Generator[None, Element | None, None]  # is sent each element, and then None


class Cache(Transformation):
    def check(self) -> None:
        self.memory: list[list[Element]] = []  # the open copies share it

    def kept(self) -> Iterator[Element] | None:
        return iter(self.memory[0]) if self.memory else None

    def collector(self) -> Collector:
        return _into_memory(self.memory)

    def begin(self) -> None:
        self.given = 0
        self.elements = self.kept()
        self.collecting: Collector | None = None
        if self.elements is None:
            self.elements = self.input.open(self.run)
            self.is_whole = not self.run.is_preview

    def __next__(self) -> Element:
        element = next(self.elements, None)  # type: ignore[arg-type]
        if isinstance(self.elements, Stage) and self.is_whole:
            if self.collecting is None:
                self.collecting = self.collector()
                next(self.collecting)
            self.is_whole = element is not None
            self.collecting.send(element)  # after None it ends, and so this stage does
        if element is None:
            raise StopIteration
        self.given += 1
        return element

    def save(self) -> dict[str, Any]:
        source = self.elements.save() if isinstance(self.elements, Stage) else None
        return {"given": self.given, "source": source}

    def restore(self, saved: dict[str, Any]) -> None:
        if saved["source"] is None:
            collections.deque(itertools.islice(self, saved["given"]), maxlen=0)
            return
        source = self.elements if isinstance(self.elements, Stage) else self.input.open(self.run)
        source.restore(saved["source"])
        self.elements, self.given, self.is_whole = source, saved["given"], not saved["given"]


def _into_memory(memory: list[list[Element]]) -> Collector:
    elements = []
    while (element := (yield)) is not None:
        elements.append(element)
    memory[:] = [elements]


class FileCache(Cache):
    path: Any

    def check(self) -> None:
        self.path = paths.as_text(self.path) + ".snapshot"

    def kept(self) -> Iterator[Element] | None:
        return read_elements(self.path, "", self.spec) if files.exists(self.path) else None

    def collector(self) -> Collector:
        return _into_file(self.path)


def _into_file(path: str) -> Collector:
    files.makedirs(paths.dirname(path))
    with streams.replacing(path) as file:
        while (element := (yield)) is not None:
            if any(isinstance(x, Stage) for x in element):
                raise errors.invalid_argument("A file cannot hold datasets inside a dataset.")
            file.write(b"".join(tfrecord.framed(tensors.serialized(x)) for x in element))
