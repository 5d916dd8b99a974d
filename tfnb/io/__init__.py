"""Reading and writing files."""

from tfnb._src.graphdef.files import write_graph
from tfnb._src.library.files import match_filenames_once, matching_files, read_file, write_file

__all__ = ["match_filenames_once", "matching_files", "read_file", "write_file", "write_graph"]

_LAZY = dict.fromkeys(
    [
        *("decode_and_crop_jpeg", "decode_bmp", "decode_gif", "decode_image", "decode_jpeg"),
        *(
            "decode_png",
            "decode_webp",
            "encode_jpeg",
            "encode_png",
            "extract_jpeg_shape",
            "is_jpeg",
        ),
    ],
    "tfnb._src.library.image.files",
)
_LAZY |= dict.fromkeys(
    ["decode_base64", "decode_compressed", "decode_csv", "decode_raw", "encode_base64"],
    "tfnb._src.library.decoding",
)
_LAZY |= dict.fromkeys(
    [
        "FixedLenFeature",
        "FixedLenSequenceFeature",
        "RaggedFeature",
        "SparseFeature",
        "VarLenFeature",
    ],
    "tfnb._src.formats.records.features",
)
_LAZY |= dict.fromkeys(
    [
        "decode_json_example",
        "parse_example",
        "parse_sequence_example",
        "parse_single_example",
        "parse_single_sequence_example",
    ],
    "tfnb._src.formats.records.parsing",
)
_LAZY |= dict.fromkeys(
    [
        "deserialize_many_sparse",
        "parse_tensor",
        "serialize_many_sparse",
        "serialize_sparse",
        "serialize_tensor",
    ],
    "tfnb._src.formats.records.serializing",
)
_LAZY |= dict.fromkeys(["TFRecordOptions", "TFRecordWriter"], "tfnb._src.formats.records.tfrecord")
