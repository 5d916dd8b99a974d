"""Reading from a real web server."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import tfnb as tf
from tfnb.io import gfile

CONTENT = bytes(range(250))


@pytest.fixture
def url(server):
    tf.runtime.configure_file_cache(block_bytes=100)
    server.files["/data"] = CONTENT
    return f"{server.url}/data"


def read(url):
    return tf.io.read_file(url).numpy()


def counted(result):
    readings = tf.runtime.read_metrics("/tfnb/filesystem/blocks")
    return sum(each.value for each in readings if each.labels == {"result": result})


def test_many_readers_fetch_each_block_once(server, url):
    hits, misses = counted("hit"), counted("miss")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, [url] * 8)) == [CONTENT] * 8
    assert [each for _, each in server.gets] == ["bytes=0-99", "bytes=100-199", "bytes=200-249"]
    assert (counted("hit") - hits, counted("miss") - misses) == (21, 3)


def test_a_seek_skips_the_blocks_before_it(server, url):
    with gfile.GFile(url, "rb") as file:
        file.seek(240)
        assert file.read() == CONTENT[240:]
    assert server.gets == [("/data", "bytes=200-249")]


def test_a_changed_file_is_fetched_again(server, url):
    tf.runtime.configure_file_cache(block_bytes=100, listing_staleness=0)
    assert read(url) == CONTENT
    server.files["/data"] = CONTENT[::-1]
    assert read(url) == CONTENT[::-1]


def test_stat_and_glob_are_cached(server, url):
    assert (gfile.stat(url).length, gfile.glob(url)) == (250, [url])
    del server.files["/data"]
    assert (gfile.stat(url).length, gfile.glob(url)) == (250, [url])


@pytest.mark.parametrize("lacks", ["has_ranges", "tells_sizes"])
def test_a_simple_server_is_read_rightly(server, url, lacks):
    setattr(server, lacks, False)
    assert read(url) == CONTENT
    assert len(server.gets) <= 2
    assert gfile.stat(url).length == 250


@pytest.mark.parametrize(
    ("status", "error"),
    [(404, "NotFound"), (403, "PermissionDenied"), (401, "Unauthenticated"), (503, "Unavailable")],
)
@pytest.mark.parametrize("refused", [["GET"], ["GET", "HEAD"]])
def test_a_refusal_has_its_own_class_and_is_not_kept(server, url, status, error, refused):
    server.statuses = {(method, "/data"): status for method in refused}
    with pytest.raises(getattr(tf.errors, f"{error}Error"), match=url):
        read(url)
    server.statuses = {}
    assert read(url) == CONTENT


def test_a_checkpoint_and_a_saved_model_load_from_a_server(server, tmp_path):
    tf.runtime.configure_file_cache(block_bytes=100_000)
    module = tf.Module()
    module.big, module.small = tf.Variable(tf.zeros(1_000_000)), tf.Variable(7)
    tf.saved_model.save(module, tmp_path)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        server.files[f"/model/{path.relative_to(tmp_path)}"] = path.read_bytes()
    key = "small/.ATTRIBUTES/VARIABLE_VALUE"
    assert tf.train.load_variable(f"{server.url}/model/variables/variables", key) == 7
    assert len(server.gets) == 2
    assert int(tf.saved_model.load(f"{server.url}/model").small) == 7
