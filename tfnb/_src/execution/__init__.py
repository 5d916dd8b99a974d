"""Running a graph, as generated Python."""
