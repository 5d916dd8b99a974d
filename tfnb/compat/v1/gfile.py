"""tf.compat.v1.gfile: tf.io.gfile under its old names. The keywords are today's."""

from tfnb.io import gfile as _gfile

FastGFile = GFile = Open = _gfile.GFile
Copy, Remove, Rename, DeleteRecursively = _gfile.copy, _gfile.remove, _gfile.rename, _gfile.rmtree
Exists, IsDirectory, Stat = _gfile.exists, _gfile.isdir, _gfile.stat
Glob, ListDirectory, Walk = _gfile.glob, _gfile.listdir, _gfile.walk
MakeDirs, MkDir = _gfile.makedirs, _gfile.mkdir

__all__ = [
    "Copy",
    "DeleteRecursively",
    "Exists",
    "FastGFile",
    "GFile",
    "Glob",
    "IsDirectory",
    "ListDirectory",
    "MakeDirs",
    "MkDir",
    "Open",
    "Remove",
    "Rename",
    "Stat",
    "Walk",
]
