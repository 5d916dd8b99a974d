import pytest
from google.protobuf import text_format

from tfnb._src.base import protos


@pytest.fixture
def parse():
    return lambda text: text_format.Parse(text, protos.GraphDef())
