"""The version of TensorFlow whose interface tfnb has."""

VERSION = "2.21.0"

__all__ = ["VERSION"]
