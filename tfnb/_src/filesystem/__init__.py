"""Files under any scheme, with TensorFlow's errors. Every reader and writer goes through here."""
