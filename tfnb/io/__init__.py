"""Reading and writing files."""

from tfnb._src.graphdef.files import write_graph
from tfnb._src.library.files import match_filenames_once, matching_files, read_file, write_file

__all__ = ["match_filenames_once", "matching_files", "read_file", "write_file", "write_graph"]
