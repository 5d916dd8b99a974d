"""The ops that write pixels as the bytes of a PNG or JPEG file."""

import io
import math
import struct
import zlib
from typing import Any

import numpy as np
from PIL import Image

from tfnb._src.base.shapes import TensorShape
from tfnb._src.core import payloads
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, Int32, String, T
from tfnb._src.ops.image.decoding import DEPTHS, Uint8

_PNG_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_CHANNELS_OF_FORMAT = {"": (1, 3), "grayscale": (1,), "rgb": (3,)}
_DENSITY_UNITS = {"in": 1, "cm": 2}
_DENSITY_UNIT_OFFSET = 13  # in the JFIF header, with which the file begins


def _saved(pixels: np.ndarray, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(file, kind, **options)
    return file.getvalue()


def _deep_png(pixels: np.ndarray, compression: int) -> bytes:
    """Pillow cannot write 16-bit colour."""
    height, width, channels = pixels.shape
    rows = pixels.astype(">u2").reshape(height, -1).view(np.uint8)
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", width, height, 16, _PNG_COLOR_TYPES[channels]),
        b"IDAT" + zlib.compress(np.pad(rows, [(0, 0), (1, 0)]).tobytes(), compression),
        b"IEND",
    ]
    framed = [
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    ]
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])


@op(outputs="contents", T=DEPTHS, host_only=True)
def EncodePng(image: T, *, compression: int = -1) -> String:
    """A PNG file for each image of a batch."""
    pixels = image.numpy()
    if pixels.ndim < 3 or not pixels.size or pixels.shape[-1] > 4 or not -1 <= compression <= 9:
        raise ValueError("Expected images with 1 to 4 channels, and a compression from -1 to 9")
    files = [
        _saved(each, "PNG", compress_level=compression)
        if each.dtype == np.uint8
        else _deep_png(each, compression)
        for each in pixels.reshape(math.prod(pixels.shape[:-3]), *pixels.shape[-3:])
    ]
    return payloads.strings(files).reshape(pixels.shape[:-3])


EncodePng.shape(lambda image, **_: image.with_rank_at_least(3)[:-3])


@op(outputs="contents", host_only=True)
def EncodeJpeg(
    image: Uint8,
    *,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
) -> String:
    """A JPEG file."""
    if image.ndim != 3 or image.shape[2] not in _CHANNELS_OF_FORMAT.get(format, ()):
        raise ValueError(f"An image of shape {list(image.shape)} has no format {format!r} in JPEG")
    if not 0 <= quality <= 100 or density_unit not in _DENSITY_UNITS:
        raise ValueError("quality must be from 0 to 100, and density_unit 'in' or 'cm'")
    is_halved = chroma_downsampling and image.shape[2] == 3
    file = bytearray(
        _saved(
            image.numpy(),
            "JPEG",
            quality=quality,
            progressive=progressive,
            optimize=optimize_size,
            subsampling="4:2:0" if is_halved else "4:4:4",
            dpi=(x_density, y_density),
            xmp=xmp_metadata.encode(),
        )
    )
    file[_DENSITY_UNIT_OFFSET] = _DENSITY_UNITS[density_unit]
    return payloads.strings(bytes(file))


@op(outputs="contents", host_only=True)
def EncodeJpegVariableQuality(images: Uint8, quality: Host[Int32]) -> String:
    """A JPEG file, at a quality that a tensor gives."""
    return EncodeJpeg.kernel(images, quality=quality)


@EncodeJpeg.shape
@EncodeJpegVariableQuality.shape
def _(image: TensorShape, *quality: Any, **_: Any) -> list[int]:
    image.assert_has_rank(3)
    return []
