"""The home of `device_lib`."""
