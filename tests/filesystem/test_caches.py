import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfnb as tf
from tfnb._src.filesystem.block_cache import BlockCache
from tfnb._src.filesystem.expiring_cache import ExpiringCache


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Source:
    def __init__(self, content=b"0123456789"):
        self.content, self.fetched = content, []

    def __call__(self, offset, length):
        self.fetched.append(offset)
        return self.content[offset : offset + length]


@pytest.mark.parametrize("max_bytes", [0, 3, 4, 100])
def test_every_range_reads_rightly(max_bytes):
    cache, source = BlockCache(4, max_bytes, 60), Source()
    for offset in range(10):
        for length in range(14):
            assert cache.read("f", 0, offset, length, source) == source.content[offset:][:length]
            assert cache.size <= max_bytes


def test_the_least_recently_used_block_of_any_file_goes():
    cache, sources = BlockCache(4, 8, 60), {name: Source() for name in "abc"}
    for name in "abacab":
        cache.read(name, 0, 0, 4, sources[name])
    assert [len(source.fetched) for source in sources.values()] == [1, 2, 1]


def test_stale_files_are_pruned_and_fetched_again():
    clock, source = Clock(), Source()
    cache = BlockCache(4, 100, 60, clock)
    cache.read("old", 0, 0, 10, source)
    clock.now = 61
    cache.read("new", 0, 0, 1, Source())
    assert (cache.size, list(cache._files)) == (4, ["new"])
    cache.read("old", 0, 0, 1, source)
    assert source.fetched == [0, 4, 8, 0]


def test_a_new_signature_drops_the_file():
    cache = BlockCache(4, 100, 60)
    cache.read("f", 1, 0, 10, Source())
    assert cache.read("f", 2, 0, 2, Source(b"abcdef")) == b"ab"
    assert cache.size == 4


@pytest.mark.parametrize("offset", [10, 11, 12, 400])
def test_a_read_past_the_end_is_out_of_range(offset):
    with pytest.raises(tf.errors.OutOfRangeError):
        BlockCache(4, 100, 60).read("f", 0, offset, 1, Source())


def test_a_partial_block_before_a_cached_one_is_a_failed_precondition():
    cache = BlockCache(4, 100, 60)
    cache.read("f", 0, 4, 4, Source())
    with pytest.raises(tf.errors.FailedPreconditionError):
        cache.read("f", 0, 0, 4, Source(b"01"))
    assert cache.read("f", 0, 0, 4, Source(b"01")) == b"01"


def test_a_slow_fetch_holds_up_no_other_and_its_failure_is_retried():
    cache, source = BlockCache(4, 100, 60), Source()
    started, released = threading.Event(), threading.Event()

    def slow(offset, length):
        started.set()
        released.wait(60)
        raise tf.errors.UnavailableError(None, None, "down")

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cache.read, "f", 0, 0, 4, slow)
        started.wait(60)
        second = pool.submit(cache.read, "f", 0, 0, 4, source)
        assert cache.read("f", 0, 4, 4, source) == b"4567"
        assert not first.done()
        released.set()
        assert isinstance(first.exception(), tf.errors.UnavailableError)
        assert second.result() == b"0123"


def test_a_fetch_that_a_change_overtook_is_not_kept():
    cache = BlockCache(4, 100, 60)
    cache.read("f", 0, 0, 4, lambda *_: cache.forget("f") or b"old!")
    assert cache.read("f", 0, 0, 4, Source()) == b"0123"


def test_answers_expire_and_the_least_recently_used_goes():
    clock, numbers = Clock(), iter(range(100))
    cache = ExpiringCache("test", max_age=5, max_entries=2, clock=clock)

    def ask(keys):
        return [cache.look_up_or_compute(key, numbers.__next__) for key in keys]

    assert ask("abacab") == [0, 1, 0, 2, 0, 3]
    clock.now = 6
    assert ask("b") == [4]
    with pytest.raises(ZeroDivisionError):
        cache.look_up_or_compute("z", lambda: 1 / 0)
    assert ask("z") == [5]
