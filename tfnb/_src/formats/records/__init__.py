"""TFRecord files, and the Examples and tensors that their records hold."""
