"""TensorFlow's file formats, read and written. docs/formats.md describes them."""
