import pickle

import tfnb as tf


def test_each_status_code_has_one_class():
    codes = [getattr(tf.errors, name) for name in tf.errors.__all__ if name.isupper()]
    classes = tf.errors.OpError.__subclasses__()
    assert sorted(cls.error_code for cls in classes) == sorted(set(codes) - {tf.errors.OK})


def test_an_error_can_be_sent_to_another_process():
    error = pickle.loads(pickle.dumps(tf.errors.NotFoundError(None, None, "gone")))
    assert (type(error), error.message) == (tf.errors.NotFoundError, "gone")
