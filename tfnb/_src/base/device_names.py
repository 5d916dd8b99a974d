"""Device names such as "/job:localhost/replica:0/task:0/device:GPU:1", whole or in part."""

from __future__ import annotations

import dataclasses
import functools
import re
from typing import Any

_PART = re.compile(
    r"job:(?P<job>[^:\s]+)|replica:(?P<replica>\d+)|task:(?P<task>\d+)"
    r"|(?:device:(?P<device_type>[A-Za-z]\w*)(?=:)|(?P<short_type>(?i:cpu|gpu|tpu|custom)))"
    r"(?::(?:(?P<device_index>\d+)|\*))?"
)
_HINTS = {
    "cuda": "What torch calls 'cuda:0' is '/GPU:0' here.",
    "physical_device": "Ops run on logical devices: see tf.config.list_logical_devices().",
}
_USUAL_HINT = "A name looks like '/CPU:0' or '/job:localhost/device:GPU:1'."
_FIELD_TYPES = {"job": str, "replica": int, "task": int, "device_type": str, "device_index": int}


@dataclasses.dataclass(frozen=True, repr=False)
class DeviceSpec:
    """A device name taken apart. A field that is None matches anything.

    >>> tf.DeviceSpec.from_string("/gpu:1").replace(job="worker").to_string()
    '/job:worker/device:GPU:1'
    """

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    device_type: str | None = None
    device_index: int | None = None

    def __post_init__(self) -> None:
        for field, kind in _FIELD_TYPES.items():
            if (value := getattr(self, field)) is not None:
                object.__setattr__(self, field, kind(value))
        if self.device_type in ("cpu", "gpu"):
            object.__setattr__(self, "device_type", self.device_type.upper())

    @staticmethod
    @functools.lru_cache(maxsize=256)
    def from_string(spec: str | None) -> DeviceSpec:
        fields: dict[str, Any] = {}
        for part in filter(None, (spec or "").split("/")):
            match = _PART.fullmatch(part)
            if match is None:
                hint = _HINTS.get(part.partition(":")[0], _USUAL_HINT)
                raise ValueError(f"Cannot read {part!r} in the device name {spec!r}. {hint}")
            if match["short_type"] and "device_type" in fields:
                raise ValueError(f"The device name {spec!r} has more than one type of device.")
            for field, text in match.groupdict().items():
                if text is not None and field == "short_type":
                    fields["device_type"] = text.upper()
                elif text is not None:
                    fields[field] = text
        return DeviceSpec(**fields)

    def parse_from_string(self, spec: str) -> DeviceSpec:
        return self.from_string(spec)

    def replace(self, **kwargs: Any) -> DeviceSpec:
        return dataclasses.replace(self, **kwargs)

    def make_merged_spec(self, dev: DeviceSpec) -> DeviceSpec:
        """This name with every field that `dev` gives overridden."""
        return self.replace(**{k: v for k, v in vars(dev).items() if v is not None})

    def to_string(self) -> str:
        address = ((field, getattr(self, field)) for field in ("job", "replica", "task"))
        text = "".join(f"/{field}:{value}" for field, value in address if value is not None)
        if self.device_type is not None:
            index = "*" if self.device_index is None else self.device_index
            text += f"/device:{self.device_type}:{index}"
        return text

    def __repr__(self) -> str:
        return f"<DeviceSpec({', '.join(f'{k}={v}' for k, v in vars(self).items())})>"
