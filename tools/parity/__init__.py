"""Run TensorFlow programs on tfnb and compare them with TensorFlow, cell by cell."""
