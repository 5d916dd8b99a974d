"""Facts about the devices, and about what the installed torch was built for."""

from __future__ import annotations

import os
from typing import Any

import torch

from tfnb._src.base import protos
from tfnb._src.core import devices
from tfnb._src.core.devices import Device
from tfnb._src.devices.configuration import PhysicalDevice, hardware_of, local_name

# What TensorFlow reports for a CPU. It limits nothing, there or here.
_NOMINAL_HOST_MEMORY = 256 * 2**20
_INCARNATION = int.from_bytes(os.urandom(7)) << 8  # tells this run of the process from the next


def get_device_details(device: PhysicalDevice) -> dict[str, Any]:
    """The `device_name` and `compute_capability` of a GPU. A CPU has no details.

    >>> tf.config.experimental.get_device_details(tf.config.list_physical_devices("CPU")[0])
    {}
    """
    hardware = hardware_of(device)
    if hardware.type != "GPU":
        return {}
    gpu = torch.cuda.get_device_properties(hardware.torch_device)
    return {"compute_capability": (gpu.major, gpu.minor), "device_name": gpu.name}


def list_local_devices(session_config: Any = None) -> list[Any]:
    """A DeviceAttributes message for each logical device, up to the config's `device_count`.

    >>> from tfnb.python.client import device_lib
    >>> device_lib.list_local_devices()[0].name
    '/device:CPU:0'
    """
    limits = session_config.device_count if session_config else {}
    return [
        _attributes(device, _INCARNATION + number)
        for number, device in enumerate(devices.all_devices())
        if device.index < limits.get(device.type, device.index + 1)
    ]


def _attributes(device: Device, incarnation: int) -> Any:
    message = protos.DeviceAttributes(
        name=local_name(device),
        device_type=device.type,
        memory_limit=_NOMINAL_HOST_MEMORY,
        locality={},
        incarnation=incarnation,
        xla_global_id=-1,
    )
    if device.type == "GPU":
        gpu = torch.cuda.get_device_properties(device.torch_device)
        message.memory_limit = device.memory_limit or gpu.total_memory
        message.physical_device_desc = (
            f"device: {device.torch_device.index}, name: {gpu.name}, "
            f"compute capability: {gpu.major}.{gpu.minor}"
        )
    return message


def _gpus() -> list[Device]:
    return [device for device in devices.all_devices() if device.type == "GPU"]


def gpu_device_name() -> str:
    """The name of the first GPU, or "" if there is none.

    >>> tf.test.gpu_device_name() in ("", "/device:GPU:0")
    True
    """
    return next(map(local_name, _gpus()), "")


def is_gpu_available(
    cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None
) -> bool:
    """Whether ops can run on a GPU, of at least some compute capability.

    >>> tf.test.is_gpu_available(min_cuda_compute_capability=(99, 0))
    False
    """
    if cuda_only and is_built_with_rocm():
        return False
    found = (torch.cuda.get_device_properties(gpu.torch_device) for gpu in _gpus())
    return any((gpu.major, gpu.minor) >= tuple(min_cuda_compute_capability or ()) for gpu in found)


def is_built_with_cuda() -> bool:
    """Whether the installed torch can use NVIDIA's GPUs."""
    return torch.version.cuda is not None


def is_built_with_rocm() -> bool:
    """Whether the installed torch can use AMD's GPUs."""
    return torch.version.hip is not None


def is_built_with_gpu_support() -> bool:
    """Whether the installed torch can use GPUs of either kind."""
    return is_built_with_cuda() or is_built_with_rocm()


def is_built_with_xla() -> bool:
    """False: XLA is TensorFlow's compiler, and tfnb does not have it."""
    return False


def get_build_info() -> dict[str, Any]:
    """What the installed torch was built for. A CUDA build also has the two versions.

    >>> tf.sysconfig.get_build_info()["is_cuda_build"] == tf.test.is_built_with_cuda()
    True
    """
    info: dict[str, Any] = {
        "is_cuda_build": is_built_with_cuda(),
        "is_rocm_build": is_built_with_rocm(),
        "is_tensorrt_build": False,
    }
    if is_built_with_cuda():
        cudnn = torch.backends.cudnn.version() or 0  # 91002 is 9.10.2
        info |= {"cuda_version": torch.version.cuda, "cudnn_version": str(cudnn // 10000)}
    return info
