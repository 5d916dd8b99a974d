"""Tracking and wrappers. The case table holds the rest against TensorFlow."""

import collections
import copy
import json
import pickle

import pytest

import tfnb as tf


def test_a_wrapper_and_its_original_stay_one():
    layers, named, module = [], {}, tf.Module()
    module.layers, module.named = layers, named
    layers.append(tf.Variable(1))
    named["b"] = tf.Variable(2)
    module.layers += [tf.Variable(3)]
    module.named |= {"c": tf.Variable(4)}
    assert [int(v) for v in module.variables] == [1, 3, 2, 4]
    assert (len(layers), list(named)) == (2, ["b", "c"])


def test_a_wrapped_ordered_dict_keeps_its_methods():
    module = tf.Module()
    module.named = collections.OrderedDict(a=1, b=2)
    module.named.move_to_end("a")
    assert list(module.named) == ["b", "a"]
    assert isinstance(module.named, collections.OrderedDict)


def test_json_never_takes_a_wrapper_for_empty():
    module = tf.Module()
    module.sizes, module.named = [1, 2], {"a": 1}
    assert json.dumps(module.sizes) == "[1, 2]"
    with pytest.raises(TypeError):
        json.dumps(module.named)


def test_children_are_named_by_attribute_key_and_position():
    def paths(trackable):
        children = trackable._trackable_children()
        return {name: paths(child) for name, child in children.items()}

    module, v = tf.Module(), tf.Variable(1)
    module.held = [0, {"v": v}, (1, v)]
    module.size, module.sizes = 1, (1, 2)
    assert paths(module) == {"held": {"1": {"v": {}}, "2": {"1": {}}}}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_keeps_sharing_and_cycles_within_itself(duplicate):
    module, v = tf.Module("m"), tf.Variable(1)
    module.held = [v, {"same": v, "owner": module}]
    twin = duplicate(module)
    [own] = twin.variables
    own.assign(2)
    assert twin.held[1]["owner"] is twin
    assert (twin.name, int(twin.held[1]["same"]), int(v)) == ("m", 2, 1)


def test_a_long_chain_of_modules_can_be_listed():
    first = last = tf.Module()
    for _ in range(2000):
        last.next = last = tf.Module()
    assert len(first.submodules) == 2000
