"""Paints a laid-out graph as SVG. It sets no colours: each form styles it by class."""

from __future__ import annotations

import math
from html import escape

from tfnb.notebook._views.drawing.layout import Layout, Point, Rectangle, Route, caption
from tfnb.notebook._views.drawing.outline import Arrow, Box, Outline

_ROLES = ("op", "input", "output", "constant", "variable")


def paint(picture: Outline, layout: Layout) -> str:
    """Returns the inside of an <svg> element."""
    frames = (_frame(picture.frames[i].title, area) for i, area in sorted(layout.frames.items()))
    arrows = []
    labelled = set()
    for i, route in sorted(layout.arrows.items()):
        arrow, label = picture.arrows[i], ""
        if route.label:
            label = _text(route.label[0], route.label[1] + 3, escape(arrow.label))
        elif arrow.label and arrow.start not in labelled:
            # No room was kept for it, so it stands once under the box that the edges leave.
            labelled.add(arrow.start)
            area = layout.boxes[arrow.start]
            x, y = area.x + area.width / 2 + 4, area.y + area.height + 11
            label = f'<text class="beside" x="{x:.0f}" y="{y:.0f}">{escape(arrow.label)}</text>'
        arrows.append(_arrow(arrow, route, label))
    boxes = (_box(i, picture.boxes[i], area) for i, area in sorted(layout.boxes.items()))
    return "".join((*frames, *arrows, *boxes))


def _rect(area: Rectangle, radius: int) -> str:
    size = f'width="{area.width:.0f}" height="{area.height:.0f}"'
    return f'<rect x="{area.x:.0f}" y="{area.y:.0f}" {size} rx="{radius}"/>'


def _text(x: float, y: float, markup: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{markup}</text>'


def _points(*points: Point) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)


def _frame(title: str, area: Rectangle) -> str:
    return f'<g class="frame">{_rect(area, 6)}{_text(area.x + 8, area.y + 14, escape(title))}</g>'


def _arrow(arrow: Arrow, route: Route, label: str) -> str:
    (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
    spread = 2.5 / (math.hypot(tip_x - x, tip_y - y) or 1)
    across, down = (tip_y - y) * spread, (x - tip_x) * spread
    head = _points(route.tip, (x + across, y + down), (x - across, y - down))
    kind = "edge" if arrow.into_frame is None else "edge body"
    return (
        f'<g class="{kind}" data-ends="{arrow.start} {arrow.end}">'
        f'<path d="M{_points(route.curve[0])}C{_points(*route.curve[1:])}"/>'
        f'<polygon points="{head}"/>{label}</g>'
    )


def _box(index: int, box: Box, area: Rectangle) -> str:
    role = "tiny" if box.tiny else box.node.role if box.node.role in _ROLES else "op"
    classes = " ".join(filter(None, ("node", role, box.state, "nested" if box.node.bodies else "")))
    title, label = map(escape, caption(box))
    markup = " ".join(filter(None, (title, label and f"<tspan>{label}</tspan>")))
    # Values are round and ops are square, so that colour is never the only sign.
    shape = _rect(area, 3 if role in ("op", "tiny") else 11)
    text = _text(area.x + area.width / 2, area.y + area.height / 2 + 4, markup)
    return f'<g class="{classes}" data-node="{index}">{shape}{text}</g>'
