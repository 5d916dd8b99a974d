"""A differential fuzzer: random calls, run on tfnb and on real TensorFlow, and compared."""
