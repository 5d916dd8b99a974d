"""The shipped descriptors, and the classes made from them."""

import subprocess
import sys

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

from tfnb._src.base import protos
from tools import build_protos


def test_the_descriptor_set_is_not_stale(tmp_path):
    build_protos.compile_to(tmp_path / "fresh.binpb")
    read = descriptor_pb2.FileDescriptorSet.FromString
    fresh = read((tmp_path / "fresh.binpb").read_bytes())
    assert read(protos.DESCRIPTORS.read_bytes()) == fresh, "run tools/build_protos.py"


def test_importing_tfnb_leaves_protobuf_alone():
    program = "import sys, tfnb; sys.exit('google.protobuf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_default_pool_stays_free_for_real_tensorflow():
    assert protos.GraphDef.DESCRIPTOR.full_name == "tensorflow.GraphDef"
    with pytest.raises(KeyError):
        descriptor_pool.Default().FindMessageTypeByName("tensorflow.GraphDef")


def test_inner_messages_and_enums_are_attributes():
    properties = protos.OpInfo.TensorProperties(dtype=protos.DataType.DT_FLOAT)
    assert str(properties) == "dtype: DT_FLOAT\n"
    assert protos.RunOptions(trace_level=protos.RunOptions.FULL_TRACE).trace_level == 3


def test_an_unknown_message_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Nothing"):
        protos.Nothing  # noqa: B018
