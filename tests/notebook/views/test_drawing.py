import itertools

from tests.notebook.views import builders, samples
from tfnb.notebook._views.drawing import folding, layout, outline


def opened(graph):
    tree = folding.Tree(graph)
    return outline.outline(tree, tree.opening(tree.is_small()), tree.is_small())


def flat(graph):
    tree = folding.Tree(graph, is_flat=True)
    return outline.outline(tree, (), tree.is_small())


def unlike(length):
    """A graph in which nothing repeats."""
    return builders.graph("g", [builders.node(f"n{i}", f"Op{i}") for i in range(length)], {})


def overlap(a, b):
    return (
        a.x < b.x + b.width
        and b.x < a.x + a.width
        and a.y < b.y + b.height
        and b.y < a.y + a.height
    )


def holds(outer, inner):
    across = outer.x <= inner.x and inner.x + inner.width <= outer.x + outer.width
    return across and outer.y <= inner.y and inner.y + inner.height <= outer.y + outer.height


def test_bodies_are_framed_and_boxes_do_not_overlap():
    picture = opened(samples.traced_function().graphs[1])
    placed = layout.place(picture)
    assert [frame.title for frame in picture.frames[1:]] == ["condition", "body", "then", "else"]
    for index, frame in enumerate(picture.frames[1:], 1):
        assert all(holds(placed.frames[index], placed.boxes[box]) for box in frame.boxes)
        assert all(holds(placed.frames[index], placed.frames[child]) for child in frame.children)
    assert not any(overlap(a, b) for a, b in itertools.combinations(placed.boxes.values(), 2))
    assert len(placed.arrows) == len(picture.arrows)


def test_graphviz_is_given_none_of_the_users_text():
    dot = layout.to_dot(opened(samples.with_markup(samples.traced_function().graphs[1])))
    assert "img" not in dot
    assert "shrink" not in dot


def test_a_body_that_does_not_fit_is_folded():
    calls = [builders.node(f"call{n}", "Call", bodies=(unlike(n),)) for n in (10, 150)]
    picture = opened(builders.graph("outer", calls, {}))
    assert picture.boxes[-1].value == "150 nodes"
    assert picture.omissions() == "Showing 12 nodes: 1 node with bodies folded."


def test_constants_are_tiny_in_a_small_graph_and_hidden_in_a_large_one():
    def with_constant(length):
        nodes = (builders.node("c", "Const", "constant"), *samples.chain(length).nodes)
        return flat(builders.graph("g", nodes, {"n0": "c"}))

    assert with_constant(5).boxes[0].role == "tiny"
    assert with_constant(100).omissions() == "Showing 100 nodes: 1 constant hidden."


def test_a_variable_is_drawn_again_beside_a_far_use():
    nodes = (builders.node("w", "VarHandleOp", "variable"), *samples.chain(20).nodes)
    picture = flat(builders.graph("g", nodes, {"n0": "w", "n1": "w", "n19": "w"}))
    assert [arrow.start for arrow in picture.arrows] == [0, 0, 21]
    assert picture.boxes[21].label == "w"


def test_loops_repeated_edges_and_missing_ends_are_laid_out():
    nodes = [builders.node(name, "Neg") for name in "abc"]
    graph = builders.graph("g", nodes, {"a": "b a", "b": "a a", "gone": "c"})
    placed = layout.place(flat(graph))
    assert (len(placed.boxes), len(placed.arrows)) == (3, 4)


def test_the_longest_edges_are_cut_to_bound_the_layout():
    picture = flat(samples.chain(300, reach=150))
    assert sum(picture.spans()) <= outline.MAX_TOTAL_SPAN
    assert {(i, i + 1) for i in range(299)} <= {(a.start, a.end) for a in picture.arrows}
    assert "long edges left out" in picture.omissions()
