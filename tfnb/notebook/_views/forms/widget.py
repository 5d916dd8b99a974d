"""The live form as a Jupyter widget."""

from __future__ import annotations

from typing import ClassVar

import anywidget
import traitlets

from tfnb.notebook._views.forms import wire


class Bundle(anywidget.AnyWidget):
    """Holds the front end once for all inspectors. It is never displayed."""

    _esm = "export default {};"
    source = traitlets.Unicode().tag(sync=True)

    _shared: ClassVar[Bundle | None] = None

    @classmethod
    def shared(cls) -> Bundle:
        """Returns the kernel's bundle, making it anew if someone closed all widgets."""
        if cls._shared is None or cls._shared.comm is None:
            cls._shared = cls(source=wire.script("inspector.js"))
        return cls._shared


class InspectorWidget(anywidget.AnyWidget):
    """One inspector. Its own script is a stub that loads the shared bundle."""

    _esm = wire.script("stub.js")
    bundle = anywidget.WidgetTrait().tag(sync=True)
    parts = traitlets.Unicode().tag(sync=True)
    static_class = traitlets.Unicode().tag(sync=True)  # marks the output that it stands in for

    def close(self) -> None:
        """Frees the widget, and the layout widget that ipywidgets would leave open."""
        if self.comm is not None:
            self.layout.close()
        super().close()
