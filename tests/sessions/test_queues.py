"""Queues across threads: blocking, closing, cancelling, time-outs and the stop button."""

import _thread
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfnb as tf
from tfnb import runtime

v1 = tf.compat.v1


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as pool:
        yield pool


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_producers_and_a_consumer_share_a_small_queue(pool, wrap):
    queue = tf.queue.FIFOQueue(2, tf.int32, shapes=[()])

    @wrap
    def produce(start):
        for i in tf.range(start, start + 20):
            queue.enqueue(i)

    producers = [pool.submit(produce, tf.constant(start)) for start in (0, 20, 40)]
    taken = wrap(lambda: queue.dequeue_many(60))().numpy().tolist()
    assert [each.exception() for each in producers] == [None] * 3
    assert sorted(taken) == list(range(60))
    assert [n for n in taken if n < 20] == list(range(20))


def test_closing_wakes_a_consumer_and_cancels_a_producer(pool):
    empty, full = tf.queue.FIFOQueue(1, tf.int32), tf.queue.FIFOQueue(1, tf.int32)
    full.enqueue(1)
    consumer, producer = pool.submit(empty.dequeue), pool.submit(full.enqueue, 2)
    empty.close()
    full.close(cancel_pending_enqueues=True)
    assert isinstance(consumer.exception(), tf.errors.OutOfRangeError)
    assert isinstance(producer.exception(), tf.errors.CancelledError)
    assert int(full.dequeue()) == 1


def test_a_run_times_out_and_loses_nothing():
    with tf.Graph().as_default(), v1.Session() as session:
        queue = tf.queue.FIFOQueue(3, tf.int32, shapes=[()])
        pair = queue.dequeue_many(2)
        session.run(queue.enqueue(1))
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(pair, options=v1.RunOptions(timeout_in_ms=10))
        session.run(queue.enqueue(2))
        assert session.run(pair).tolist() == [1, 2]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_the_stop_button_ends_a_blocked_dequeue(wrap):
    queue = tf.queue.FIFOQueue(1, tf.int32)
    take = wrap(lambda: queue.dequeue())
    queue.enqueue(1)
    take()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        take()
    queue.enqueue(2)
    assert int(take()) == 2


def test_named_tensors_go_in_and_out_by_the_id_of_their_queue(pool):
    with tf.Graph().as_default(), v1.Session() as session:
        with tf.name_scope("model"):
            into, out = (runtime.named_tensor_queue(n, tf.float32) for n in (0, 1))
            step = out.enqueue(into.dequeue() * 2)
        running = pool.submit(session.run, step)
        runtime.enqueue_named_tensor(session, 0, [1, 2])
        assert runtime.dequeue_named_tensor(session, 1).tolist() == [2, 4]
        assert running.result() is None
        with pytest.raises(tf.errors.NotFoundError, match="fifo_queue_dequeue_2"):
            runtime.dequeue_named_tensor(session, 2)
        with pytest.raises(ValueError, match="id 1 already"):
            runtime.named_tensor_queue(1, tf.int32)
