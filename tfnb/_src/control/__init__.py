"""Function graphs, calls, branches and loops, and their gradients."""

# Importing registers the rule. It builds a loop itself, so the module of While cannot hold it.
from tfnb._src.control import loop_gradient as loop_gradient
