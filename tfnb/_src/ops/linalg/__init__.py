"""Factoring matrices and solving linear systems. The matrices are a tensor's last two axes."""
