"""Neural-network functions. `__all__` lists what also stands directly under tf."""

__all__: list[str] = []
