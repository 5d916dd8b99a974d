"""Function graphs, calls, branches and loops, and their gradients."""
