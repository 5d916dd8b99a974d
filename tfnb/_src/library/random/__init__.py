"""Random numbers, seeds and initialisers."""
