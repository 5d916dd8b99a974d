"""Feeds, fetches, errors and threads of a session."""

import collections
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfnb.compat.v1 as tf


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def test_fetches_keep_their_structure(session):
    Pair = collections.namedtuple("Pair", "first second")
    a, b = tf.constant(1, name="a"), tf.constant("b")
    result = session.run({"pair": Pair(a, [b, "a:0"]), "ops": (a.op, "a", tf.no_op()), "none": []})
    assert result == {"pair": (1, [b"b", 1]), "ops": (None, None, None), "none": []}
    assert type(result["pair"]) is Pair and type(result["pair"].first) is np.int32


def test_feeds_may_be_names_tuples_or_inner_tensors(session):
    x, y = tf.placeholder(tf.float32, name="x"), tf.placeholder(tf.string)
    inner = x * 2
    assert session.run([inner + 1, y], {(x, (y,)): (1, ("é",))}) == [3, "é".encode()]
    assert session.run(inner, {"x:0": 4}) == 8
    assert session.run([inner + 1, inner], {inner: 10}) == [11, 10]


def test_one_output_of_a_node_can_be_fed(session):
    first, second = tf.unstack(tf.constant([1.0, 2.0]))
    assert session.run(first + second, {first: 10}) == 12


def test_indexed_slices_are_fed_and_fetched(session):
    rows = tf.IndexedSlices(tf.placeholder(tf.float32, [None]), tf.placeholder(tf.int32, [None]))
    value = session.run(-rows, {rows: ([1, 2], [3, 0], None)})
    assert (list(value.values), list(value.indices), value.dense_shape) == ([-1, -2], [3, 0], None)


def test_a_fed_constant_is_not_taken_for_granted(session):
    n = tf.constant(2)
    zeros = tf.zeros([n * 2])
    fetches = [n * 3, tf.shape(zeros)[0], tf.size(tf.reshape(zeros, [4 // 2, -1]))]
    assert session.run(fetches) == [6, 4, 4]
    assert session.run(fetches, {n: 5}) == [15, 10, 10]


def test_a_constant_that_is_built_into_a_branch_may_not_be_fed(session):
    n, flag = tf.constant(2), tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: n * 2, lambda: n)
    with pytest.raises(ValueError, match="may not be fed"):
        session.run(result, {n: 3, flag: True})


def test_a_default_is_only_a_default(session):
    n = tf.placeholder_with_default(2, [])
    total = tf.while_loop(lambda i: i < n * 2, lambda i: i + 1, [0])
    assert (session.run(total), session.run(total, {n: 5})) == (4, 10)


def test_an_unfed_placeholder_is_named_with_its_line(session):
    x = tf.placeholder(tf.float32, [3], name="inputs")
    for fetch in (x + 1, x.op, tf.group(x), tf.shape(x)):
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)'inputs'.*x = tf\.placeh"):
            session.run(fetch)
    assert session.run(tf.constant(1)) == 1


@pytest.mark.parametrize(
    ("feed", "error", "words"),
    [
        (lambda x: {x: [1, 2]}, ValueError, r"shape \(2,\) to 'x:0'"),
        (lambda x: {x: [[1, 2, 3]]}, ValueError, r"\(None, 2\)"),
        (lambda x: {x: [["a", "b"]]}, ValueError, "'x:0' as float32"),
        (lambda x: {x: [[1, 2], [3]]}, ValueError, "'x:0' as float32"),
        (lambda x: {x: x}, TypeError, "part of a graph"),
        (lambda x: {"x": [[1, 2]]}, TypeError, "'x:0'"),
        (lambda x: {"y:0": 1}, TypeError, "no operation named 'y'"),
        (lambda x: {(x, x): [1]}, ValueError, "do not fit"),
        (lambda x: [x], TypeError, "must be a dict"),
    ],
)
def test_a_bad_feed(session, feed, error, words):
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    with pytest.raises(error, match=words):
        session.run(x, feed(x))


@pytest.mark.parametrize(
    ("fetch", "error"), [(None, TypeError), (np.ones(2), TypeError), ("y:0", ValueError)]
)
def test_a_bad_fetch(session, fetch, error):
    tf.constant(1)
    with pytest.raises(error):
        session.run(fetch)


def test_a_tensor_of_another_graph_is_refused(session):
    tf.constant(1)
    with tf.Graph().as_default():
        other = tf.constant(2)
    for run in (session.run, lambda x: x.eval()):
        with pytest.raises(ValueError, match="graph"):
            run(other)


def test_a_failing_node_is_named_with_its_line(session):
    x = tf.placeholder(tf.float32)
    product = tf.matmul(x, x, name="product")
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)'product'.*product = tf\.mat"):
        session.run(tf.group(product), {x: np.ones((2, 3))})


def test_only_what_is_fetched_runs(session):
    count = tf.Variable(0)
    bump, read = count.assign_add(1), count + 0
    tf.Assert(False, ["never fetched"])
    session.run(count.initializer)
    assert [session.run(read), session.run([bump, bump]), session.run(read)] == [0, [1, 1], 1]


def test_arrays_are_never_shared_with_the_session(session):
    fed = np.ones(2, "float32")
    v, x, c = tf.Variable([0.0, 0.0]), tf.placeholder(tf.float32), tf.constant([5.0])
    results = session.run([v.assign(x), c], {x: fed})
    for array in (fed, *results):
        array[0] = 9
    assert [each.tolist() for each in session.run([v, c])] == [[1, 1], [5]]


def test_the_graph_can_grow_and_change_between_runs(session):
    x = tf.placeholder(tf.float32, [])
    power = tf.while_loop(lambda p: p < 10, lambda p: p * x, [x])
    assert session.run(power, {x: 2}) == 16
    assert session.run([power, *tf.gradients(power, x)], {x: 2}) == [16, 32]
    assert session.run(power, {x: 3}) == 27


def test_each_session_starts_a_seeded_sequence(session):
    tf.set_random_seed(1)
    draw = tf.random_normal([2])
    first, second = session.run(draw), session.run(draw + 0)
    assert session.graph.seed == 1
    np.testing.assert_allclose(first, [0.3052047, 0.5671378], 1e-5)
    assert (tf.Session().run(draw) == first).all() and (first != second).all()


def test_make_callable(session):
    x = tf.placeholder(tf.int32, name="x")
    double = session.make_callable({"y": 2 * x}, ["x:0"])
    assert double(4) == {"y": 8}
    with pytest.raises(TypeError, match="1 values"):
        double()
    with pytest.raises(ValueError, match="absent"):
        session.make_callable("absent:0")
    assert session.make_callable(x, [x], accept_options=True)(1, options=tf.RunOptions()) == 1


def test_a_missing_device_needs_soft_placement(session, capsys):
    with tf.device("/GPU:99"):
        total = tf.add(1, 2, name="total")
    with pytest.raises(tf.errors.InvalidArgumentError, match="allow_soft_placement"):
        session.run(total)
    config = tf.ConfigProto(allow_soft_placement=True, log_device_placement=True)
    assert tf.Session(config=config).run(total) == 3
    assert "total: (AddV2): /job:localhost" in capsys.readouterr().out
    assert session.list_devices()[0].device_type == "CPU"


def test_run_metadata_has_the_nodes_that_ran(session):
    v, x = tf.Variable(1.0), tf.placeholder(tf.float32)
    total, metadata = tf.add(v, x, name="total"), tf.RunMetadata()
    options = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE, output_partition_graphs=True)
    session.run(v.initializer, options=options, run_metadata=metadata)
    assert session.run(total, {x: 2}, options, metadata) == 3
    assert "total" in [n.node_name for d in metadata.step_stats.dev_stats for n in d.node_stats]
    assert "VarHandleOp" in [node.op for node in metadata.partition_graphs[0].node]


def endless(started=lambda: None):
    first = tf.py_func(lambda: started() or np.int32(0), [], tf.int32)
    return tf.while_loop(lambda i: i >= 0, lambda i: i * 1, [first])


def test_a_run_times_out(session):
    loop = endless()
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(loop, options=tf.RunOptions(timeout_in_ms=10))
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=10)).run(loop)
    assert session.run(tf.constant(1)) == 1


def test_closing_cancels_a_run_and_refuses_the_next(session):
    started = threading.Event()
    loop = endless(started.set)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(session.run, loop)
        started.wait(30)
        session.close()
        assert isinstance(run.exception(30), tf.errors.CancelledError)
    with pytest.raises(RuntimeError, match="closed"):
        session.run(loop)


def test_threads_share_a_session(session):
    count = tf.Variable(0)
    bump = count.assign_add(1)
    session.run(count.initializer)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: session.run(bump), range(200)))
    assert count.eval() == 200


def test_default_sessions_close_in_any_order():
    with tf.Graph().as_default():
        one = tf.constant(1)
        first, second = tf.InteractiveSession(), tf.InteractiveSession()
    first.close()
    assert tf.get_default_session() is second and one.eval() == 1
    second.close()
    with pytest.raises(ValueError, match="no default session"):
        one.eval()


def test_eager_code_is_told_what_it_lacks():
    with pytest.raises(RuntimeError, match="disable_eager_execution"):
        tf.Session(graph=tf.Graph()).run(tf.constant(1))
    with pytest.raises(RuntimeError, match="disable_eager_execution"):
        tf.placeholder(tf.float32)


@pytest.mark.parametrize(
    ("options", "error"),
    [({"graph": 1}, TypeError), ({"config": {}}, TypeError), ({"target": "x"}, tf.OpError)],
)
def test_a_bad_session(options, error):
    with pytest.raises(error, match=next(iter(options))):
        tf.Session(**options)
