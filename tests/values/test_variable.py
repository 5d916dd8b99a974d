"""Copy-on-write, failed updates, copies and threads. The case table has the values."""

import copy
import pickle
import threading

import numpy as np
import pytest

import tfnb as tf

ROW = tf.IndexedSlices(tf.constant([[5.0, 5.0]]), tf.constant([1]), tf.constant([3, 2]))
SPARSE_UPDATES = [
    lambda v: v.scatter_add(ROW),
    lambda v: v.scatter_mul(ROW),
    lambda v: v.scatter_update(ROW),
    lambda v: v.assign_sub(ROW),
    lambda v: v.scatter_nd_add([[1, 0]], [5.0]),
]


def memory_of(variable):
    return variable.handle._value.value.data_ptr()


@pytest.mark.parametrize("update", SPARSE_UPDATES)
def test_sparse_reads_and_updates_copy_the_table_only_once(update):
    v = tf.Variable(tf.ones([3, 2]))
    update(v)
    address = memory_of(v)
    repr(v), v.sparse_read([1]), v.gather_nd([[1]]), tf.gather(v, [1])
    update(v)
    assert memory_of(v) == address


@pytest.mark.parametrize("update", [*SPARSE_UPDATES, lambda v: v[1].assign(5.0)])
@pytest.mark.parametrize(
    "read",
    [
        tf.convert_to_tensor,
        lambda v: v[1],
        lambda v: v.sparse_read(1),
        lambda v: v.gather_nd([1]),
        lambda v: v.numpy(),
    ],
)
def test_an_update_changes_no_tensor(update, read):
    first = tf.ones([3, 2])
    v = tf.Variable(first)
    v.scatter_max(tf.IndexedSlices(0.0, [0]))
    before = read(v)
    update(v)
    assert np.all(np.asarray(before) == 1)
    assert np.all(first.numpy() == 1)
    assert not np.all(v.numpy() == 1)


@pytest.mark.parametrize(
    "update",
    [
        lambda v: v.scatter_add(tf.IndexedSlices([1, 1], [0, 3])),
        lambda v: v.scatter_update(tf.IndexedSlices([7, 7], [0, -1])),
        lambda v: v.scatter_div(tf.IndexedSlices([2, 0], [0, 1])),
        lambda v: v.scatter_nd_sub([[0], [3]], [1, 1]),
        lambda v: v[:2].assign([7, 7, 7]),
    ],
)
def test_a_failed_update_changes_nothing(update):
    v = tf.Variable([4, 5, 6])
    with pytest.raises(tf.errors.InvalidArgumentError):
        update(v)
    assert v.numpy().tolist() == [4, 5, 6]


def test_a_sum_with_transposed_memory_can_be_updated_in_place():
    turned = tf.transpose([[1, 2], [3, 4]])
    v = tf.Variable(turned)
    v.assign_add(turned).scatter_nd_update([[0, 1]], [0])
    assert v.numpy().tolist() == [[2, 0], [4, 8]]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))])
@pytest.mark.parametrize(("first", "second"), [([1.0], [2.0, 3.0]), (b"a", b"b")])
def test_a_deep_copy_is_another_variable(duplicate, first, second):
    v = tf.Variable(first, trainable=False, name="v", shape=tf.TensorShape(None))
    twin = duplicate(v)
    assert (repr(twin), twin.trainable) == (repr(v), False)
    twin.assign(second)
    assert np.asarray(v).tolist() == first


def test_a_shallow_copy_is_the_same_variable():
    v = tf.Variable(1)
    copy.copy(v).assign(2)
    assert int(v) == 2


def test_set_shape_narrows_what_can_be_assigned():
    v = tf.Variable([1], shape=[None])
    v.set_shape([1])
    with pytest.raises(ValueError, match="whose shape is"):
        v.assign([1, 2])


def test_threads_lose_no_update():
    v = tf.Variable([0, 0])

    def count():
        for _ in range(200):
            v.assign_add([1, 0])
            v.scatter_add(tf.IndexedSlices([1], [1]))

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert v.numpy().tolist() == [800, 800]


def test_a_traced_gradient_follows_a_change_of_shape():
    v = tf.Variable(tf.ones([3, 2]), shape=[None, 2])

    @tf.function
    def gradient():
        with tf.GradientTape() as tape:
            row = v.sparse_read([1])
        return tf.convert_to_tensor(tape.gradient(row, v))

    assert gradient().shape == [3, 2]
    v.assign(tf.ones([5, 2]))
    assert gradient().shape == [5, 2]
