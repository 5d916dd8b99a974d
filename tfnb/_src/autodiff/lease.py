"""How a recorder learns that a tensor is gone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


class Ledger(dict[int, Any]):
    """What one recorder knows of each tensor, by serial number."""

    def __init__(self) -> None:
        self._gone: list[int] = []
        self._is_releasing = False

    def release(self, serials: Sequence[int]) -> None:
        # Dropping one entry can end the leases of its inputs, and so on down a long chain.
        # Those calls only queue their numbers, so the chain unwinds in this loop.
        gone = self._gone
        gone += serials
        if not self._is_releasing:
            self._is_releasing = True
            try:
                while gone:
                    self.pop(gone.pop(), None)
            finally:
                self._is_releasing = False


class Lease:
    """Counts the uses of one op's outputs, and takes them out of the ledgers after the last.

    The outputs hold it, and so does each tape entry that has one of them as an input. Python's
    reference count is thus the use count, and the cycle collector is never needed.
    """

    __slots__ = ("__weakref__", "ledgers", "serials")

    serials: Sequence[int]
    ledgers: list[Ledger]

    def __del__(self) -> None:
        for ledger in self.ledgers:
            if ledger:
                ledger.release(self.serials)


def lease_outputs(outputs: Sequence[Any], serials: Sequence[int], ledger: Ledger) -> Lease:
    """Has `ledger` told when the outputs of an eager op are gone."""
    lease = outputs[0]._lease
    if lease is not None:
        lease.ledgers.append(ledger)
        return lease
    lease = Lease()
    lease.serials, lease.ledgers = serials, [ledger]
    for output in outputs:
        output._lease = lease
    return lease
