"""WAV files of 16-bit samples."""

import io
import wave
from typing import Annotated, Any

import numpy as np
import torch

from tfnb._src.base import dtypes
from tfnb._src.base.shapes import SCALAR, TensorShape
from tfnb._src.core import payloads
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, Int32, String
from tfnb._src.ops.strings.elements import scalar_text

Float32 = Annotated[torch.Tensor, dtypes.float32]
_FULL_SCALE = 32768
_SAMPLE = np.dtype("<i2")


def wav_bytes(audio: np.ndarray, sample_rate: int) -> bytes:
    if audio.ndim != 2 or not audio.shape[1] or sample_rate <= 0:
        raise ValueError("The audio must have shape [samples, channels], and a positive rate")
    scaled = np.nan_to_num(audio.astype(np.float64).clip(-1, 1) * _FULL_SCALE)
    samples = np.trunc(scaled + np.copysign(0.5, scaled)).clip(max=_FULL_SCALE - 1)
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setparams((audio.shape[1], _SAMPLE.itemsize, sample_rate, len(audio), "NONE", ""))
        file.writeframes(samples.astype(_SAMPLE).tobytes())
    return contents.getvalue()


@op(host_only=True, outputs="contents")
def EncodeWav(audio: Float32, sample_rate: Host[Int32]) -> String:
    """The file for samples from -1 to 1."""
    return payloads.strings(wav_bytes(payloads.as_numpy(audio), sample_rate))


@EncodeWav.shape
def _(audio: TensorShape, sample_rate: Any) -> TensorShape:
    audio.assert_has_rank(2)
    return SCALAR


@op(host_only=True, outputs=["audio", "sample_rate"])
def DecodeWav(
    contents: String, *, desired_channels: int = -1, desired_samples: int = -1
) -> tuple[Float32, Int32]:
    """The samples of a file, from -1 to 1, and their rate."""
    data = scalar_text(contents, "contents")
    try:
        with wave.open(io.BytesIO(data)) as file:
            channels, width, rate, count, *_ = file.getparams()
            if width != _SAMPLE.itemsize:
                raise ValueError(f"Can only read 16-bit WAV files, but this has {8 * width} bits")
            frames = file.readframes(min(count, len(data)))
    except (wave.Error, EOFError, RuntimeError) as error:
        raise ValueError(f"The bytes are not a WAV file of 16-bit samples: {error}") from None
    if len(frames) != count * channels * width or rate >= 2**31:
        raise ValueError("The WAV file is cut short or damaged")
    samples = np.frombuffer(frames, _SAMPLE).reshape(count, channels)
    if desired_channels >= 0:
        samples = samples[:, np.arange(desired_channels).clip(max=channels - 1)]
    if desired_samples >= 0:
        samples = np.pad(samples[:desired_samples], [(0, max(0, desired_samples - count)), (0, 0)])
    audio = samples.astype(np.float32, order="C") / _FULL_SCALE
    return torch.from_numpy(audio), torch.tensor(rate, dtype=torch.int32)


@DecodeWav.shape
def _(contents: TensorShape, *, desired_channels: int, desired_samples: int) -> Any:
    contents.assert_has_rank(0)
    sizes = [None if size < 0 else size for size in (desired_samples, desired_channels)]
    return TensorShape(sizes), SCALAR


EncodeWav.no_gradient()
DecodeWav.no_gradient()
