"""A graph of 10,000 nodes in which no stretch is like another, so nothing folds as a repeat."""

from __future__ import annotations

from playwright.sync_api import expect

from tests.browser.lab import Notebook

SET_UP = """\
import random

@tf.function(autograph=False)
def tangle(x):
    choose, known = random.Random(0).choice, [x]
    for _ in range(10_000):
        op = choose([tf.add, tf.subtract, tf.maximum, tf.minimum, tf.multiply])
        known.append(op(known[-1], choose(known[-20:])))
    return known[-1]

result = tangle(tf.zeros([4]))"""
SHOW = "%tf show tangle"


def find(notebook: Notebook, name: str) -> None:
    """Searches for a node, which must then be unfolded, chosen and in view."""
    field = notebook.live.get_by_label("Find a node")
    field.fill(name)
    field.press("Enter")
    expect(notebook.live.locator(".details").get_by_text(name, exact=True).last).to_be_visible()
    expect(notebook.live.locator(".node.lit")).to_be_in_viewport()
