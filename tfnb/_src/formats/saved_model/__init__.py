"""SavedModel: objects with their traced functions, a checkpoint, and the files that they use."""
