import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
tf.reset_default_graph()


def refusal(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


def unnamed():
    with tf.variable_scope(None, "layer"):
        return tf.get_variable("w", [1])


def doubling(getter, name, *args, **kwargs):
    return 2 * getter(name, *args, **kwargs)


results = {}
with tf.variable_scope("model", initializer=tf.constant_initializer(3)) as model:
    v = tf.get_variable("v", [2])
    made = [v, unnamed(), unnamed(), tf.Variable(0, name="plain"), v + 1]
    results["again"] = refusal(lambda: tf.get_variable("v", [2]))
    with tf.name_scope("ignored"):
        made += [tf.get_variable("u", initializer=[1, 2]), tf.Variable(0), v + 1]
with tf.variable_scope("model", reuse=True):
    made += [tf.get_variable("v"), unnamed(), unnamed(), v + 1]
    results["absent"] = refusal(lambda: tf.get_variable("z", [2]))
    results["other_shape"] = refusal(lambda: tf.get_variable("v", [3]))
    results["other_dtype"] = refusal(lambda: tf.get_variable("v", dtype=tf.int32))
    with tf.variable_scope("inner", reuse=False) as inner:
        results["inherited"] = inner.reuse
with tf.variable_scope("elsewhere"), tf.variable_scope(model, reuse=tf.AUTO_REUSE):
    made += [tf.get_variable("v"), tf.get_variable("new", []), v + 1]
with tf.variable_scope("model", custom_getter=doubling) as scope:
    scope.reuse_variables()
    doubled = tf.get_variable("v")
made += [tf.get_variable("count", [], tf.int32), tf.get_local_variable("seen", [])]
made += [tf.Variable(0, name="count")]
results["no_shape"] = refusal(lambda: tf.get_variable("shapeless"))
results["names"] = [each.name for each in made]
results["in_model"] = [each.name for each in model.trainable_variables()]
results["membership"] = [v in tf.global_variables(), v in tf.local_variables(), len({v, v})]

with tf.Session() as sess:
    results["too_soon"] = refusal(v.eval)
    sess.run(v.initializer)
    results["uninitialized"] = [n.decode() for n in sess.run(tf.report_uninitialized_variables())]
    results["doubled"] = sess.run(doubled)
    v.load([5, 6])
    grow = tf.assign_add(v, [1, 1])
    with tf.control_dependencies([grow]):
        after = tf.identity(v)
    results["updates"] = [sess.run(each) for each in (v, grow, after, v, grow * 2)]
    results["scattered"] = sess.run(tf.scatter_add(v, [0, 0], [1, 2]))
