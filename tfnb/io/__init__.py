"""Reading and writing files."""

from tfnb._src.graphdef.files import write_graph
from tfnb._src.library.files import match_filenames_once, matching_files, read_file, write_file

__all__ = ["match_filenames_once", "matching_files", "read_file", "write_file", "write_graph"]

_LAZY = dict.fromkeys(
    [
        *("decode_and_crop_jpeg", "decode_bmp", "decode_gif", "decode_image", "decode_jpeg"),
        *("decode_png", "decode_webp", "encode_jpeg", "encode_png", "extract_jpeg_shape", "is_jpeg"),
    ],
    "tfnb._src.library.image.files",
)
