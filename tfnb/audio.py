"""Sound files."""

from tfnb._src.library.decoding import decode_wav, encode_wav

__all__ = ["decode_wav", "encode_wav"]
