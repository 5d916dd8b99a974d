"""The live form as a Jupyter widget."""

from __future__ import annotations

from typing import Any, ClassVar

import anywidget
import traitlets

from tfnb.notebook._views.forms import wire
from tfnb.notebook._views.parts import Inspector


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

    def __init__(self, inspector: Inspector, **state: Any) -> None:
        self._wire = wire.Wire()
        super().__init__(parts=self._wire.encode(inspector), **state)
        self.on_msg(self._reply)

    def show(self, inspector: Inspector) -> None:
        self._wire = wire.Wire()
        self.parts = self._wire.encode(inspector)

    def _reply(self, _: object, message: dict[str, Any], buffers: object) -> None:
        answer = self._wire.answer(message["question"], message["request"])
        self.send({"ticket": message["ticket"], "answer": answer})

    def close(self) -> None:
        """Frees the widget, and the layout widget that ipywidgets would leave open."""
        if self.comm is not None:
            self.layout.close()
        self._wire = wire.Wire()  # Its questions hold tensors, and a widget is in a cycle.
        super().close()
