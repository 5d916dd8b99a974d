import json
import uuid
import zipfile

import fsspec
import numpy as np
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import tfnb as tf
from tfnb.io import gfile


def own_memory(cls=MemoryFileSystem):
    filesystem = cls(skip_instance_cache=True)
    filesystem.store, filesystem.pseudo_dirs = {}, [""]
    return filesystem


@pytest.fixture(params=["disk", "file://", "ram://", "memory://", "plugin://"])
def folder(request, tmp_path):
    tf.runtime.register_filesystem("plugin", own_memory())
    on_disk = {"disk": str(tmp_path), "file://": f"file://{tmp_path}"}
    path = on_disk.get(request.param, request.param + uuid.uuid4().hex)
    gfile.makedirs(path)
    yield path
    gfile.rmtree(path)


def test_conformance(folder):
    tf.runtime.check_filesystem(folder)
    assert gfile.listdir(folder) == []


def test_conformance_names_the_broken_rule():
    class IgnoresRanges(MemoryFileSystem):
        def cat_file(self, path, start=None, end=None):
            return super().cat_file(path, 0, end - start)

    tf.runtime.register_filesystem("broken", own_memory(IgnoresRanges), cached=False)
    with pytest.raises(AssertionError, match="Each reader has its own position"):
        tf.runtime.check_filesystem("broken://tests")


def test_text_as_windows_saves_it(folder):
    path = gfile.join(folder, "é t.txt")
    tf.io.write_file(path, "\ufeffhé\r\nb\r\nc")
    assert gfile.GFile(path).readlines() == ["hé\n", "b\n", "c"]
    assert gfile.GFile(path).read(2) == "hé"
    assert gfile.GFile(path, "rb").read(3) == b"\xef\xbb\xbf"
    assert gfile.GFile(path).read(1 << 60) == "hé\r\nb\r\nc"


def test_other_libraries_can_use_a_gfile(folder):
    path = gfile.join(folder, "file")
    with gfile.GFile(path, "w") as file:
        json.dump({"a": 1}, file)
    assert json.load(gfile.GFile(path)) == {"a": 1}
    with gfile.GFile(path, "wb") as file:
        np.save(file, np.arange(3))
    assert np.load(gfile.GFile(path, "rb")).tolist() == [0, 1, 2]


def test_a_copy_onto_itself_loses_nothing(folder):
    path = gfile.join(folder, "file")
    tf.io.write_file(path, "kept")
    gfile.copy(path, path, overwrite=True)
    gfile.rename(path, path, overwrite=True)
    assert (gfile.GFile(path).read(), gfile.listdir(folder)) == ("kept", ["file"])


@pytest.mark.parametrize(
    ("pattern", "names"),
    [("*", ".h a b[1] d"), ("[^a]", "d"), ("*/?", "d/e"), (r"b\[1]", "b[1]"), ("no/*", "")],
)
def test_glob(folder, pattern, names):
    for name in (".h", "a", "b[1]", "d/e"):
        tf.io.write_file(f"{folder}/{name}", "")
    assert gfile.glob(f"{folder}/{pattern}") == [f"{folder}/{name}" for name in names.split()]


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (lambda: gfile.mkdir("no/such"), "NotFound"),
        (lambda: gfile.GFile("no/such", "w").write(""), "NotFound"),
        (lambda: gfile.rename("file", "no/such"), "NotFound"),
        (lambda: gfile.makedirs("file/sub"), "FailedPrecondition"),
        (lambda: gfile.GFile("file").write("x"), "PermissionDenied"),
        (lambda: gfile.GFile("file", "a").read(), "PermissionDenied"),
        (lambda: gfile.GFile("file", "rt"), "InvalidArgument"),
        (lambda: gfile.GFile("file").seek(-1), "InvalidArgument"),
        (lambda: gfile.GFile("file").seek(9), "OutOfRange"),
        (lambda: gfile.exists("unheard-of://file"), "Unimplemented"),
        (lambda: gfile.rename("file", "ram://file"), "Unimplemented"),
        (lambda: tf.io.read_file(["file"]), "InvalidArgument"),
    ],
)
def test_errors(tmp_path, monkeypatch, action, error):
    monkeypatch.chdir(tmp_path)
    tf.io.write_file(tmp_path / "file", "text")
    with pytest.raises(getattr(tf.errors, f"{error}Error")):
        action()
    assert (tmp_path / "file").read_text() == "text"


def test_links_are_written_through_and_not_deleted_through(tmp_path):
    tf.io.write_file(tmp_path / "real" / "file", "old")
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "file").symlink_to(tmp_path / "real" / "file")
    (tmp_path / "links" / "folder").symlink_to(tmp_path / "real")
    tf.io.write_file(tmp_path / "links" / "file", "new")
    gfile.rmtree(tmp_path / "links" / "folder")
    gfile.rmtree(tmp_path / "links")
    assert (tmp_path / "real" / "file").read_text() == "new"


def test_an_archive_as_a_plugin(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("folder/file", "zipped")
    tf.runtime.register_filesystem("archive", fsspec.filesystem("zip", fo=str(tmp_path / "a.zip")))
    assert gfile.listdir("archive://folder") == ["file"]
    assert gfile.GFile("archive://folder/file").read() == "zipped"
