"""GraphDefs that TensorFlow wrote give what the same programs give here, eagerly."""

import gzip
import random
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import text_format

import tfnb as tf
from tests.cases.exchanging import differentiated
from tests.graphdef import programs
from tfnb._src.base import protos

PROGRAMS = programs.programs(tf)


def content_of(name):
    return gzip.decompress((Path(__file__).with_name("fixtures") / f"{name}.pb.gz").read_bytes())


def fixture(name):
    return protos.GraphDef.FromString(content_of(name))


def importer(message):
    return lambda x: tf.import_graph_def(message, {"x": x}, ["Identity:0"])


def assert_agree(imported, program):
    concrete = programs.trace(tf, imported)
    for x in map(tf.constant, programs.INPUTS):
        expected = tf.nest.flatten(program(x))
        np.testing.assert_allclose(concrete(x), expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", PROGRAMS)
def test_values(name):
    assert_agree(importer(fixture(name)), PROGRAMS[name])


@pytest.mark.parametrize("name", PROGRAMS)
def test_gradients_through_the_imported_graph(name):
    assert_agree(differentiated(tf, importer(fixture(name))), differentiated(tf, PROGRAMS[name]))


@pytest.mark.parametrize("name", ["loop_gradient", "scan_gradient", "branches_gradient"])
def test_it_can_be_written_again(name):
    again = programs.trace(tf, importer(fixture(name))).graph.as_graph_def()
    assert_agree(importer(again), PROGRAMS[name])


def test_as_text_with_the_nodes_in_any_order():
    message, shuffle = fixture("loop_gradient"), random.Random(0)
    for nodes in (message.node, *(function.node_def for function in message.library.function)):
        nodes.sort(key=lambda _: shuffle.random())
    text = text_format.MessageToString(message).replace("\n", "\r\n")
    assert_agree(importer(text_format.Parse(text, protos.GraphDef())), PROGRAMS["loop_gradient"])


def test_a_damaged_message_is_imported_whole_or_not_at_all():
    from google.protobuf.message import DecodeError

    content, chance, refused = content_of("branches"), random.Random(0), 0
    for _ in range(400):
        damaged = bytearray(content)
        damaged[chance.randrange(len(damaged))] = chance.randrange(128)
        with tf.Graph().as_default() as graph:
            try:
                tf.import_graph_def(protos.GraphDef.FromString(bytes(damaged)))
            except (DecodeError, ValueError, tf.errors.NotFoundError):
                refused += 1
                assert not graph.get_operations()
    assert refused > 100
