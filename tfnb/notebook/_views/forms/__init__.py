"""The ways of showing a tree of parts."""
