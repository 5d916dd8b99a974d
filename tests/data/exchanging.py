"""Files that one runtime writes and another reads.

Usage: python -m tests.data.exchanging RUNTIME write|check FOLDER, where RUNTIME is "tfnb" or
"tensorflow". The folders in fixtures/ were written so, one by each runtime.
"""

import sys
from pathlib import Path

import numpy as np

KINDS = {"plain": None, "gzip": "GZIP", "zlib": "ZLIB"}
TENSORS = [np.arange(6, dtype="float32").reshape(2, 3), np.array([b"caf\xc3\xa9", b""], object)]
IMAGE = np.array([[[[0], [255]]]], "uint8")


def _example(tf, index):
    features = {"n": {"int64_list": {"value": [index, -1]}}, "s": {"bytes_list": {"value": [b"x"]}}}
    return tf.train.Example(features={"feature": features}).SerializeToString()


def _rows(tf):
    return tf.data.Dataset.range(3).map(lambda x: (x, {"text": tf.as_string([x, x])}))


def write(tf, folder):
    folder.mkdir(parents=True)
    for name, kind in KINDS.items():
        with tf.io.TFRecordWriter(str(folder / f"{name}.tfrecord"), kind) as writer:
            for index in range(3):
                writer.write(_example(tf, index))
    with tf.io.TFRecordWriter(str(folder / "tensors.tfrecord")) as writer:
        for array in TENSORS:
            writer.write(tf.io.serialize_tensor(array).numpy())
    _rows(tf).save(str(folder / "saved"), compression="GZIP")
    writer = tf.summary.create_file_writer(str(folder))
    with writer.as_default(step=7), tf.name_scope("outer"):
        tf.summary.scalar("a b", 2, description="two")
        tf.summary.histogram("spread", [1.0, 2.0, 2.0, 5.0], buckets=2)
        tf.summary.histogram("one", [1.0, 1.0], buckets=2)
        tf.summary.text("words", ["x"])
        tf.summary.image("image", IMAGE)
        tf.summary.audio("sound", np.ones([1, 2, 1], "float32"), 8000)
    writer.close()
    next(folder.glob("events.*")).rename(folder / "events.out.tfevents")


def check(tf, folder):
    wanted = {"n": tf.io.FixedLenFeature([2], tf.int64), "s": tf.io.FixedLenFeature([], tf.string)}
    for name, kind in KINDS.items():
        records = tf.data.TFRecordDataset(str(folder / f"{name}.tfrecord"), kind).batch(9)
        parsed = tf.io.parse_example(records.get_single_element(), wanted)
        np.testing.assert_equal(parsed["n"].numpy(), [[0, -1], [1, -1], [2, -1]])
        assert parsed["s"].numpy().tolist() == [b"x"] * 3
    records = tf.data.TFRecordDataset(str(folder / "tensors.tfrecord"))
    for record, array in zip(records, TENSORS, strict=True):
        np.testing.assert_equal(tf.io.parse_tensor(record, tf.constant(array).dtype).numpy(), array)

    loaded = tf.data.Dataset.load(str(folder / "saved"), compression="GZIP")
    assert (loaded.element_spec, len(loaded)) == (_rows(tf).element_spec, 3)
    np.testing.assert_equal(*(list(each.as_numpy_iterator()) for each in (loaded, _rows(tf))))

    first, *events = tf.compat.v1.train.summary_iterator(str(folder / "events.out.tfevents"))
    assert (first.file_version, {event.step for event in events}) == ("brain.Event:2", {7})
    found = {
        value.tag: (value.metadata.plugin_data.plugin_name, tf.make_ndarray(value.tensor).tolist())
        for value in (event.summary.value[0] for event in events)
    }
    plugin, (width, height, png) = found.pop("outer/image")
    assert (plugin, width, height) == ("images", b"2", b"1")
    np.testing.assert_equal(tf.io.decode_png(png).numpy(), IMAGE[0])
    assert found == {
        "outer/a b": ("scalars", 2.0),
        "outer/spread": ("histograms", [[1, 3, 3], [3, 5, 1]]),
        "outer/one": ("histograms", [[1, 1, 0], [1, 1, 2]]),
        "outer/words": ("text", [b"x"]),
        "outer/sound": ("audio", [[tf.audio.encode_wav(tf.ones([2, 1]), 8000).numpy(), b""]]),
    }


if __name__ == "__main__":
    from tools.runtimes import load_tensorflow

    runtime, action, folder = sys.argv[1:]
    {"write": write, "check": check}[action](load_tensorflow(runtime), Path(folder))
