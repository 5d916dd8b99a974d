"""Shows an inspector under a cell, so that a reader always sees exactly one form of it.

A kernel gets two outputs: the static form, then the widget. Which one shows depends on the reader:

- With the kernel alive, the widget hides the static form.
- In an untrusted notebook, on GitHub and in nbconvert, the widget's output falls back on its HTML,
  which is empty.
- In a trusted notebook whose kernel is gone, JupyterLab writes "model not found" for the widget.
  Style sheets work there, so the static output brings one that hides the widget's output until
  an inspector is in it.
"""

from __future__ import annotations

import sys
import uuid
from typing import Any

from tfnb.notebook._views import parts
from tfnb.notebook._views.forms import static, text

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(>*>.tfnb-before-widget)+"
    ".jp-OutputArea-child:not(:has(.tfnb-live)){display:none}</style>"
)


class Handle:
    """An inspector that has been shown."""

    def __init__(self, widget: Any = None) -> None:
        self._widget = widget

    @property
    def is_live(self) -> bool:
        return self._widget is not None and self._widget.comm is not None

    def update(self, inspector: parts.Inspector) -> None:
        """Shows something else in the widget. The static form stays as it was."""
        if self.is_live:
            self._widget.show(inspector)

    def close(self) -> None:
        """Frees the widget. If its output is still on screen, the static form comes back."""
        widget, self._widget = self._widget, None
        if widget is not None:
            widget.close()


def show(inspector: parts.Inspector) -> Handle:
    """Shows an inspector in the best form that the place allows."""
    if not _in_kernel():
        print(text.render(inspector))
        return Handle()

    from IPython.display import publish_display_data

    from tfnb.notebook._views.forms.widget import Bundle, InspectorWidget

    mark = f"tfnb-{uuid.uuid4().hex}"
    widget = InspectorWidget(inspector, bundle=Bundle.shared(), static_class=mark)
    markup = f'<div class="tfnb-before-widget {mark}">{static.render(inspector)}</div>'
    publish_display_data(
        {"text/html": markup + _HIDE_DEAD_WIDGET, "text/plain": text.render(inspector)}
    )
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    publish_display_data({_WIDGET_VIEW: view, "text/html": "<span></span>", "text/plain": ""})
    return Handle(widget)


def _in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and getattr(ipython.get_ipython(), "kernel", None) is not None
