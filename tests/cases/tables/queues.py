import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()


def with_queue(ops, make, *steps, **inputs):
    """A program over a queue `q`, new for each trace. It must leave the queue empty.

    The list keeps the queue alive, which TensorFlow's trace does not.
    """
    keep = "globals().setdefault('queues', []).append(q)"
    table.add(ops, "\n".join([f"q = tf.queue.{make}", keep, *steps]), **inputs)


ROWS = floats(3, 2)
FIFO = "FIFOQueue(4, x.dtype, shapes=[[2]])"
WORDS = [["a", "b"], ["", "cd"], ["e", "f"]]

with_queue(
    "QueueEnqueueV2 QueueDequeueV2 QueueSizeV2 QueueIsClosedV2",
    "FIFOQueue(2, x.dtype)",
    "q.enqueue(x)",
    "q.enqueue([x[0]])",
    "q.size(), q.is_closed(), q.dequeue(), q.dequeue(), q.size()",
    x=ROWS,
)
for x in (ROWS, WORDS, ints(3, 2, dtype="uint32"), ROWS > 0, floats(3, 2, dtype="complex64")):
    with_queue(
        "QueueEnqueueManyV2 QueueDequeueManyV2 QueueDequeueUpToV2",
        FIFO,
        "q.enqueue_many(x)",
        "q.dequeue_many(0), q.dequeue_many(1), q.dequeue(), q.dequeue_up_to(1)",
        x=x,
    )
with_queue("", FIFO, "q.enqueue_many(x)", "q.dequeue_many(n)", x=ROWS, n=3)
for x in ([1, 2], ["a", "b"]):
    scalars = "FIFOQueue(-1, [x.dtype], shapes=())"
    with_queue("", scalars, "q.enqueue_many(x)", "q.dequeue_many(1), q.dequeue()", x=x)
with_queue(
    "",
    "FIFOQueue(3, [x.dtype, tf.string], [[2], []], names=['b', 'a'])",
    "q.enqueue_many({'a': ['p', 'q', 'r'], 'b': x})",
    "q.dequeue(), q.dequeue_many(2)",
    x=ROWS,
)
with_queue("", "FIFOQueue(1, tf.int32)", "q.enqueue([1, 2])", "q.dequeue()")

# A closed queue stays so, and a trace is called more than once: these only look, or are eager.
with_queue("QueueCloseV2", FIFO, "q.close(True)", "q.is_closed()", x=ROWS)
for last in ("q.dequeue_up_to(5)", "q.dequeue_many(5)", "q.enqueue(x[0])", "q.close()"):
    with_queue("", FIFO, "q.enqueue_many(x)", "q.close()", last, x=ROWS, traced=False)
for last in ("q.dequeue()", "q.dequeue_up_to(2)", "q.dequeue_many(0)"):
    with_queue("", FIFO, "q.close(True)", last, x=ROWS)

for bad in [
    "q.enqueue(x)",
    "q.enqueue_many(x[0])",
    "q.enqueue_many(x[0, 0])",
    "q.enqueue({'a': x[0]})",
    "q.enqueue(tf.constant([1, 2]))",
    "tf.raw_ops.QueueEnqueueV2(handle=q.queue_ref, components=[x])",
    "tf.raw_ops.QueueEnqueueV2(handle=q.queue_ref, components=[x[0], x[0]])",
    "tf.raw_ops.QueueEnqueueManyV2(handle=q.queue_ref, components=[x[0]])",
    "tf.raw_ops.QueueDequeueV2(handle=q.queue_ref, component_types=[tf.int32])",
    "q.dequeue_up_to(-1)",
]:
    with_queue("", FIFO, bad, "q.size()", x=ROWS)
with_queue("", "FIFOQueue(4, tf.int32)", "q.dequeue_many(1)")
with_queue("", "FIFOQueue(4, [tf.int32] * 2)", "q.enqueue_many([[1], [1, 2]])")
with_queue("", "FIFOQueue(4, tf.int32, names='a')", "q.enqueue(1)")
with_queue("", "FIFOQueue(4, tf.int32, names='a')", "q.enqueue({'b': 1})")

for make in [
    "FIFOQueue(1, tf.int32, [2], 'a')",
    "FIFOQueue(1, tf.int32, tf.TensorShape([2]))",
    "FIFOQueue(1, [tf.int32] * 2, [2])",
    "FIFOQueue(1, tf.int32, [[None]])",
    "FIFOQueue(1, tf.int32, 3)",
    "FIFOQueue(1, [])",
    "FIFOQueue(1, tf.int32, names=['a', 'b'])",
    "PaddingFIFOQueue(1, tf.int32, None)",
    "PaddingFIFOQueue(1, tf.int32, [None])",
    "PaddingFIFOQueue(1, tf.int32, [tf.TensorShape(None)])",
    "PaddingFIFOQueue(1, [tf.int32] * 2, [[None]])",
    "PriorityQueue(1, tf.int32, [[2]], ['priority', 'a'])",
    "PriorityQueue(1, tf.int32, [[2]], ['a'])",
    "RandomShuffleQueue(3, 3, tf.int32)",
    "RandomShuffleQueue(3, -1, tf.int32)",
    "RandomShuffleQueue(-1, 1, tf.int32)",
    "QueueBase.from_list(0, [])",
    "QueueBase.from_list(0, [tf.queue.FIFOQueue(1, t) for t in (tf.int32, tf.int64)])",
]:
    with_queue("", make, "repr((q.name, q.dtypes, q.shapes, q.names))", traced=False)

for x in (ROWS, WORDS, ints(3, 2, dtype="uint16")):
    with_queue(
        "",
        "PaddingFIFOQueue(3, [x.dtype, x.dtype], [[None, None], []])",
        "q.enqueue([x[:1], x[0, 0]])",
        "q.enqueue([x[:, :1], x[1, 1]])",
        "q.enqueue([x[:0], x[2, 1]])",
        "q.dequeue_many(0), q.dequeue_many(3)",
        x=x,
    )

for priorities in ([3, -1, 2], [1, 1, 0, 1, 1, 0, 1], ints(20, high=3).tolist(), [0] * 6):
    with_queue(
        "",
        "PriorityQueue(20, tf.int32, [()])",
        "q.enqueue_many((x, tf.range(tf.size(x))))",
        "q.dequeue(), q.dequeue_many(tf.size(x) - 1)",
        x=np.array(priorities),
    )

for seeding in ("seed=3", "", "shared_name='mine'", "seed=0, shared_name='mine'"):
    table.add(
        "",
        f"""
        tf.random.set_seed(5)
        q = tf.queue.RandomShuffleQueue(400, 2, tf.int32, [()], {seeding})
        tf.random.set_seed(None)
        q.enqueue_many(tf.range(300))
        q.dequeue(), q.dequeue_many(280)[-10:], q.size()
        """,
        traced=False,
    )

for index in (0, 1, 2):
    table.add(
        "",
        """
        both = [tf.queue.FIFOQueue(1, x.dtype, [[size, 2]]) for size in (3, 1)]
        globals().setdefault('queues', []).append(both)
        q = tf.queue.QueueBase.from_list(i, both)
        q.enqueue(x)
        both[0].size(), both[1].size(), q.dequeue()
        """,
        x=ROWS,
        i=index,
    )

for op in ("FIFOQueueV2", "PaddingFIFOQueueV2", "PriorityQueueV2", "RandomShuffleQueueV2"):
    types = "[tf.int64, x.dtype]" if op == "PriorityQueueV2" else "[x.dtype]"
    table.add(
        op,
        f"""
        q = tf.raw_ops.{op}(component_types=[x.dtype], shapes=[[2]], shared_name='{op}')
        types = {types}
        element = [tf.constant(1, tf.int64), x][-len(types):]
        tf.raw_ops.QueueEnqueueV2(handle=q, components=element)
        tf.raw_ops.QueueDequeueManyV2(handle=q, n=1, component_types=types)
        """,
        x=ints(2),
    )
