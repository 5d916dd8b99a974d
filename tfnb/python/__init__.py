"""The few of TensorFlow's inner modules that programs import."""
