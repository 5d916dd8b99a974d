"""Time tfnb against TensorFlow and torch, and hold it to its budgets of time and memory."""
