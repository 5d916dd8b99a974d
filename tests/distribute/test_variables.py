import copy
import inspect
import pickle

import pytest

import tfnb as tf
from tests.distribute.test_strategies import number, parts, replica

ON_READ = tf.VariableSynchronization.ON_READ


def variable(strategy, value, aggregation="NONE", **arguments):
    with strategy.scope():
        return tf.Variable(value, aggregation=tf.VariableAggregation[aggregation], **arguments)


@pytest.mark.parametrize(
    ("aggregation", "expected"),
    [("NONE", [2, 3]), ("SUM", [4, 4]), ("MEAN", [2.5, 2.5]), ("ONLY_FIRST_REPLICA", [2, 2])],
)
def test_replicas_write_to_a_mirrored_variable(strategy, mode, aggregation, expected):
    v, rows = variable(strategy, 1.0, aggregation), variable(strategy, [0.0, 1.0], aggregation)

    def step():
        v.assign_add(number())
        rows.scatter_add(tf.IndexedSlices(number()[None], tf.constant([1])))

    mode(lambda: strategy.run(step))()
    assert parts(v) == expected and parts(rows) == [[0, x] for x in expected]
    mode(lambda v: v.assign(8.0))(v)
    assert parts(v) == [8, 8]
    assert [each.device[-5:] for each in v.values] == ["CPU:0", "CPU:1"]


@pytest.mark.parametrize(
    ("aggregation", "read", "copies"),
    [("SUM", 3, [4, 4]), ("MEAN", 1.5, [8, 8]), ("ONLY_FIRST_REPLICA", 1, [8, 8])],
)
def test_sync_on_read(strategy, mode, aggregation, read, copies):
    v = variable(strategy, 0.0, aggregation, synchronization=ON_READ)
    assert parts(mode(lambda: strategy.run(lambda: v.assign_add(number())))()) == [1, 2]
    assert float(mode(lambda: v + 0)()) == read == v.numpy() and not v.trainable
    mode(lambda: v.assign(8.0))()
    assert parts(v) == copies and float(v) == 8


def test_a_count_reads_back_what_was_assigned(strategy):
    count = variable(strategy, [0, 0], "SUM", synchronization=ON_READ)
    count.assign([7, 2])
    assert count.numpy().tolist() == [7, 2] and int(tf.gather(count, 0)) == 7
    with pytest.raises(ValueError, match="replaced whole"):
        count.assign_add([1, 1])


def test_what_cannot_be_aggregated(strategy):
    with pytest.raises(ValueError, match="floating-point"):
        variable(strategy, 1, "MEAN")
    with pytest.raises(ValueError, match="synchronization"):
        variable(strategy, 1, synchronization=tf.VariableSynchronization.NONE)
    with pytest.raises(ValueError, match="no `aggregation`"):
        variable(strategy, 1, synchronization=ON_READ).numpy()
    v = variable(strategy, [1.0], "SUM")
    with pytest.raises(NotImplementedError, match="ResourceScatterMax"):
        strategy.run(lambda: v.scatter_max(tf.IndexedSlices([1.0], [0])))
    with pytest.raises(ValueError, match="replica of another"):
        tf.distribute.OneDeviceStrategy("CPU:0").run(v.read_value)


def test_a_variable_made_by_a_replica_is_mirrored(strategy, mode):
    class Layer(tf.Module):
        w = None

        def __call__(self):
            if self.w is None:
                self.w = tf.Variable(lambda: tf.random.normal([3]), name="w")
            return replica().all_reduce("MEAN", self.w)

    layer = Layer()
    assert parts(mode(lambda: strategy.run(layer))()) == parts(layer.w) == parts(layer.w)[::-1]
    assert [each.name for each in layer.w.values] == ["w:0", "w/replica_1:0"]
    assert len(layer.trainable_variables) == 1 and layer.trainable_variables[0] is layer.w
    assert parts(strategy.run(lambda: tf.Variable(number()))) == [1, 1]


def test_update_shows_each_copy_its_neighbours(strategy, mode):
    v, extended = variable(strategy, 0.0), strategy.extended
    with extended.colocate_vars_with(v):
        slot = tf.Variable(0.0)
    strategy.run(lambda: slot.assign(number()))
    mode(lambda: extended.update(v, lambda own, x: own.assign(slot * x), (10,)))()
    assert parts(v) == [10, 20] and extended.value_container(v.values[1]) is v
    outsider = tf.Variable(0.0)
    with pytest.raises(ValueError, match="not made in the scope"):
        extended.colocate_vars_with(outsider).__enter__()
    assert extended.reduce_to("SUM", strategy.run(number), "CPU:1").device.endswith("CPU:1")


def test_results_of_updates_and_reductions_keep_all_copies(strategy, mode):
    v = variable(strategy, 0.0)
    assert float(v.assign(1.0).assign_add(1.0)) == 2 and parts(v) == [2, 2]
    total = strategy.extended.reduce_to("SUM", strategy.run(number), v)
    assert float(total) == 3 and float(mode(lambda x: tf.square(x) + x)(total)) == 12
    with strategy.scope():
        assert parts(tf.compat.v1.Variable(1)) == [1, 1]


def test_copies(strategy):
    v = variable(strategy, 1.0)
    twin, plain = copy.deepcopy(v), pickle.loads(pickle.dumps(v))
    v.assign(2.0)
    assert parts(twin) == [1, 1] and twin.values[1].device == v.values[1].device
    assert float(plain) == 1 and not strategy.extended.variable_created_in_scope(plain)


def test_creators_are_asked_from_the_inside_out():
    def suffixed(suffix):
        return lambda next_creator, name, **rest: next_creator(name=name + suffix, **rest)

    with tf.variable_creator_scope(suffixed("_out")), tf.variable_creator_scope(suffixed("_in")):
        assert tf.Variable(1, name="v").name == "v_in_out:0"
    with tf.variable_creator_scope(lambda _, initial_value, **rest: initial_value):
        assert tf.Variable("anything") == "anything"
    assert tf.Variable(1, name="v").name == "v:0"
    assert next(iter(inspect.signature(tf.Variable).parameters)) == "initial_value"
