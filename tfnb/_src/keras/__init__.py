"""What real Keras needs besides TensorFlow's public interface. Every such shim is here."""
