"""From the bytes of an image file to pixels, through Pillow."""

import contextlib
import importlib
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

# TensorFlow's own limit on the numbers in one decoded file.
MOST_VALUES = 2**29
# PNG packs the most: 8 pixels to the byte, and that deflated 1,032 times.
_MOST_PIXELS_PER_BYTE = 10_000
_FEW_PIXELS = 2**22

_SIGNATURES = {
    "Jpeg": b"\xff\xd8\xff",
    "Png": b"\x89PNG\r\n\x1a\n",
    "Gif": b"GIF8",
    "Bmp": b"BM",
    "WebP": b"RIFF",
}
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
# Pillow keeps only the high bytes of 16-bit colour. Read in these other ways, it has the low ones.
_LOW_BYTES = {
    "RGB;16B": ("RGB;16L", [0, 1, 2]),
    "RGBA;16B": ("RGBA;16L", [0, 1, 2, 3]),
    "LA;16B": ("RGBA", [1, 1, 1, 3]),
}


def format_of(contents: bytes) -> str:
    for name, signature in _SIGNATURES.items():
        if contents.startswith(signature):
            return name
    found = f"begins with {contents[:12]!r}" if contents else "is empty"
    raise ValueError(
        f"Unknown image file format: the file {found}, and is not JPEG, PNG, GIF, BMP or WebP"
    )


@contextlib.contextmanager
def opened(contents: bytes) -> Iterator[Any]:
    """The image with only its header read. Whatever goes wrong with it becomes a ValueError."""
    kind = format_of(contents)
    # Not `Image.open`, which would try dozens of other formats, and has limits of its own.
    reader = getattr(importlib.import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
    try:
        image = reader(io.BytesIO(contents))
        pixels = image.width * image.height
        if kind != "WebP" and pixels > max(_FEW_PIXELS, _MOST_PIXELS_PER_BYTE * len(contents)):
            raise ValueError(
                f"{len(contents)} bytes cannot hold {image.width}x{image.height} pixels"
            )
        _check_count(pixels * len(image.getbands()))
        yield image
    except MemoryError:
        raise
    except Exception as error:  # Pillow's readers raise many classes
        raise ValueError(
            f"Invalid {kind.upper()} data, of {len(contents)} bytes: {error}"
        ) from None


def _check_count(values: int) -> None:
    if values >= MOST_VALUES:
        raise ValueError(f"it has {values} values, and the limit is {MOST_VALUES}")


def _as_array(image: Any, channels: int) -> np.ndarray:
    _check_count(image.width * image.height * channels)
    converted = image if image.mode == _MODES[channels] else image.convert(_MODES[channels])
    return np.array(converted).reshape(image.height, image.width, channels)


def jpeg(
    contents: bytes,
    channels: int,
    ratio: int = 1,
    fancy: bool = True,
    fast: bool = True,
    least: float = 1,
) -> np.ndarray:
    """With `least` below 1, a file that is cut short has to have only that share of its rows."""
    if ratio not in (1, 2, 4, 8) or channels == 4:
        raise ValueError("For JPEG, ratio must be 1, 2, 4 or 8, and channels 0, 1 or 3")
    with opened(contents) as image:
        channels = channels or (1 if image.mode == "L" else 3)
        # libjpeg can itself drop the colour and shrink the image, at a fraction of the cost.
        image.draft(_MODES[channels], None)
        image._size = tuple(-(-size // ratio) for size in image.size)
        image.tile = [image.tile[0]._replace(extents=(0, 0, *image.size))]
        # Pillow has one switch for the fast transform and for blocky colour. Smooth colour matters
        # more, where there is any to enlarge: libjpeg does not smooth rows of one or two samples.
        is_coarse = (
            len({layer[1:3] for layer in image.layer}) > 1 and channels == 3 and image.width > 4
        )
        image.decoderconfig = ratio, int(not fancy if is_coarse else fast)
        try:
            image.load()
        except OSError:
            if least >= 1:
                raise
            image.tile = []
            rows = np.flatnonzero(_as_array(image, channels).any((1, 2))).max(initial=-1) + 1
            if rows < least * image.height:
                raise
        return _as_array(image, channels)


def png(contents: bytes, channels: int, is_deep: bool) -> np.ndarray:
    """With `is_deep` the pixels are uint16, and otherwise uint8."""
    with opened(contents) as image:
        layout = image.tile[0].args
        if image.mode == "P":
            channels = channels or 3 + ("transparency" in image.info)
        channels = channels or (2 if layout == "LA;16B" else len(image.getbands()))
        if image.mode == "I;16":
            gray = np.array(image)
            alpha = np.where(gray == image.info.get("transparency"), 0, 2**16 - 1).astype(np.uint16)
            pixels = np.stack([gray, gray, gray, alpha], -1)
        elif layout in _LOW_BYTES:
            pixels = _with_low_bytes(_as_array(image, 4), contents, *_LOW_BYTES[layout])
        else:
            is_plain = image.mode == _MODES[channels]
            pixels = _as_array(image, channels if is_plain else 4)
    pixels = _with_channels(pixels, channels)
    if pixels.dtype == np.uint8:
        return pixels * np.uint16(257) if is_deep else pixels
    return pixels if is_deep else (pixels >> 8).astype(np.uint8)


def _with_low_bytes(high: np.ndarray, contents: bytes, layout: str, order: list[int]) -> np.ndarray:
    pixels = high * np.uint16(257)
    with opened(contents) as image:
        image.tile = [image.tile[0]._replace(args=layout)]
        own = pixels[..., : len(order)]
        own[:] = own & 0xFF00 | np.array(image)[..., order]
    return pixels


def _with_channels(pixels: np.ndarray, channels: int) -> np.ndarray:
    """From red, green, blue and alpha to fewer channels, with libpng's weights for gray."""
    if channels == pixels.shape[-1] or channels == 3:
        return np.ascontiguousarray(pixels[..., :channels])
    rounding = 2**14 * (pixels.dtype == np.uint16)
    gray = (pixels[..., :3] @ np.array([9797, 19234, 3737], np.uint32) + rounding) >> 15
    return np.stack([gray.astype(pixels.dtype), pixels[..., 3]][:channels], -1)


def bmp(contents: bytes, channels: int) -> np.ndarray:
    with opened(contents) as image:
        if image.tile[0].args[0] == "BGRX":  # TensorFlow takes the spare byte for alpha
            image._mode = "RGBA"
            image.tile = [image.tile[0]._replace(args=("BGRA", *image.tile[0].args[1:]))]
        return _as_array(image, channels or (3 if image.mode == "P" else len(image.getbands())))


def frames(contents: bytes, channels: int, only_first: bool) -> np.ndarray:
    """The frames of a GIF or WebP file, each drawn over those before it."""
    with opened(contents) as image:
        is_gif = image.format == "GIF"
        channels = channels or (3 if is_gif else len(image.getbands()))
        if channels not in ((3,) if is_gif else (3, 4)):
            raise ValueError(f"it cannot be decoded to {channels} channels")
        count = 1 if only_first else image.n_frames
        _check_count(count * image.width * image.height * channels)
        movie = np.empty((count, image.height, image.width, channels), np.uint8)
        for index in range(count):
            image.seek(index)
            frame = _as_array(image, 4)
            movie[index] = (
                frame[..., :3] * (frame[..., 3:] > 0) if is_gif else frame[..., :channels]
            )
        return movie
