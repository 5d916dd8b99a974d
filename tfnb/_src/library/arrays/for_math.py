"""The array functions that stand under tf.math."""

__all__: list[str] = []
