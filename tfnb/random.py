"""tf.random"""
