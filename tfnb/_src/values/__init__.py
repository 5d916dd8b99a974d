"""Objects with state: variables, modules and tensor arrays."""
