"""tf.config"""
