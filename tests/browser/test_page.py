"""The live inspector in the one-file page, which needs no server."""

import re

import pytest
from playwright.sync_api import expect

from tests.notebook.views import samples
from tfnb.notebook import _views


@pytest.fixture
def show(page, tmp_path):
    def show(snapshot):
        path = tmp_path / "report.html"
        path.write_text(_views.to_page(snapshot), encoding="utf-8")
        page.goto(path.as_uri())

    return show


def switch(page, label):
    page.get_by_role("tab", name=label, exact=True).click()


def test_a_step_lights_its_op_in_every_view(page, show):
    show(samples.training_step())
    expect(page.locator(".node.lit")).to_have_text("Mean loss")
    for _ in range(3):
        page.get_by_role("button", name="Next step").click()
    expect(page.locator(".step")).to_contain_text(re.compile("∂loss/∂h.*ReluGrad.*∂loss/∂t2"))
    expect(page.locator(".step")).to_contain_text("h = tf.nn.relu(x @ w1 + b1)")
    expect(page.locator("tbody.lit")).to_contain_text("h = Relu(t2)")
    expect(page.locator(".node.lit")).to_have_text("Relu h")

    switch(page, "tensors")
    expect(page.locator(".details h4")).to_contain_text(re.compile(r"h\sfloat32\[64, 128\]"))
    expect(page.get_by_role("img", name="heat map")).to_be_visible()
    switch(page, "graph")
    expect(page.locator(".node.lit")).to_have_text("Relu h")
    switch(page, "devices")
    expect(page.locator("tbody.lit")).to_contain_text("the default device")
    switch(page, "run")
    expect(page.locator(".block.lit")).to_have_text("Relu")

    page.locator("tbody", has_text="In[2]:2").click()
    expect(page.locator(".block.lit")).to_have_text(["MatMul", "AddV2", "Relu"])
    page.locator(".block", has_text="AddV2").click()
    switch(page, "tape")
    expect(page.locator(".position")).to_have_text("step 5 of 6")


def test_the_keyboard_alone_reaches_tabs_nodes_and_zoom(page, show):
    show(samples.traced_function())
    expect(page.locator(".scene")).to_have_attribute("transform", re.compile("scale"))
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".details")).to_contain_text("parallel_iterations")
    before = page.locator(".node.lit").bounding_box()
    page.keyboard.press("+")
    assert page.locator(".node.lit").bounding_box()["width"] > before["width"] * 1.3

    for key in ("Shift+Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("pre")).to_contain_text("while condition(x):")


def test_a_selection_brings_up_the_graph_that_holds_it(page, show):
    show(samples.traced_function())
    switch(page, "run")
    cast = page.locator(".block", has_text="Cast")
    cast.click()
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".axis span").first).not_to_have_text("0 ms")
    switch(page, "graph")
    expect(page.locator(".node.lit")).to_have_text("Cast x")
    switch(page, "shrink")
    expect(page.locator(".frame")).to_have_text(["condition", "body", "then", "else"])


@pytest.mark.parametrize("sample", [samples.training_step, samples.failing_op])
def test_markup_in_names_shows_as_text(page, show, sample):
    show(samples.with_markup(sample()))
    for tab in page.locator("header").get_by_role("tab").all():
        tab.click()
        expect(page.locator(".inspector > .panel")).to_contain_text("<img src=x")
        expect(page.locator(".inspector img")).to_have_count(0)
    assert page.evaluate("window.injected") is None
