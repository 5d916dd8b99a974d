"""What the table of nests cannot hold against TensorFlow."""

import dataclasses

import pytest

import tfnb as tf
from tfnb._src.base import nest


def deep(levels):
    value = 1
    for _ in range(levels):
        value = [value]
    return value


def cyclic_list():
    value = []
    value += [value, value]
    return value


def cyclic_dict():
    value = {}
    value["self"] = value
    return value


@pytest.mark.parametrize("make", [lambda: deep(5000), cyclic_list, cyclic_dict])
@pytest.mark.parametrize(
    "walk",
    [
        tf.nest.flatten,
        lambda value: tf.nest.map_structure(str, value),
        lambda value: tf.nest.pack_sequence_as(value, [1]),
        lambda value: tf.nest.assert_same_structure(value, value),
        lambda value: list(nest.flatten_with_paths(value)),
        lambda value: setattr(tf.Module(), "held", value),
    ],
)
def test_endless_nests_are_refused(make, walk):
    with pytest.raises(ValueError, match="levels deep, or it holds itself"):
        walk(make())


def test_the_deepest_nest_that_is_allowed_works():
    value = deep(nest.MAX_DEPTH)
    assert tf.nest.map_structure(max, value, value) == value


def test_a_mismatch_is_reported_briefly():
    with pytest.raises(ValueError, match="only one of them") as caught:
        tf.nest.assert_same_structure(deep(5000), 1)
    assert len(str(caught.value)) < 200


def test_a_class_can_say_how_it_is_flattened():
    @dataclasses.dataclass
    class Masked:
        label: str
        value: int

        def __tf_flatten__(self):
            return self.label, (self.value,)

        @classmethod
        def __tf_unflatten__(cls, label, components):
            return cls(label, *components)

    assert tf.nest.map_structure(lambda x: x + 1, [Masked("a", 1)]) == [Masked("a", 2)]


def test_paths_name_keys_fields_and_positions():
    assert list(nest.flatten_with_paths({"b": [1], "a": 2})) == [(("a",), 2), (("b", 0), 1)]
