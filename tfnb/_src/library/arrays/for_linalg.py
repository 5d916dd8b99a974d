"""The array functions that stand under tf.linalg."""

__all__: list[str] = []
