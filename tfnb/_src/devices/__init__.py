"""Configuring devices, running ops asynchronously, and devices that users write."""
