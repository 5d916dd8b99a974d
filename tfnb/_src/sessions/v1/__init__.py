"""TensorFlow 1's way of writing programs, on top of plain graphs and sessions."""
