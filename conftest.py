"""What every test and every docstring example starts with."""

import numpy as np
import pytest

import tfnb

pytest.register_assert_rewrite("tests.cases.checks")


@pytest.fixture(autouse=True)
def _names_in_examples(doctest_namespace):
    doctest_namespace.update(tf=tfnb, np=np)
