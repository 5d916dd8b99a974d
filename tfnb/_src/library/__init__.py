"""TensorFlow's Python functions, composed from the layers below."""
