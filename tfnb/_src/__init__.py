"""The runtime, in layers. Private: only the names that `tfnb` re-exports are stable."""
