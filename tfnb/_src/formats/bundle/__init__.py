"""A tensor bundle: named tensors in PREFIX.data-* files, found through PREFIX.index."""
