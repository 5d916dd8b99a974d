import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
tf.reset_default_graph()
tf.set_random_seed(9)
labels = np.array([[1, 0, 0], [0, 1, 0]], "float32")
guess = tf.constant([[0.6, 0.3, 0.1], [0.2, 0.1, 0.7]])
Reduction = tf.losses.Reduction
reductions = [Reduction.NONE, Reduction.SUM, Reduction.MEAN, Reduction.SUM_OVER_BATCH_SIZE]

count = tf.Variable(0)
total = tf.Variable(1.0)
training = tf.placeholder(tf.bool)


@tf.function
def add_up(x):
    for i in tf.range(3):
        total.assign_add(x * tf.cast(i, tf.float32))
    return total * x


x = tf.placeholder(tf.float32, [])
called = add_up(x)
power = tf.while_loop(lambda p: p < 100, lambda p: p * x, [x])
slope = tf.gradients(power, x)
bumped = tf.cond(training, lambda: tf.assign_add(count, 1), lambda: tf.identity(count))
initializers = [
    tf.random_uniform_initializer(),
    tf.random_normal_initializer(),
    tf.truncated_normal_initializer(stddev=0.1, seed=4),
    tf.glorot_normal_initializer(),
    tf.initializers.lecun_uniform(),
    tf.variance_scaling_initializer(2.0, "fan_out", "untruncated_normal"),
]
fetches = {
    "drawn": [initializer([2, 1, 2]) for initializer in initializers],
    "squared": [
        tf.losses.mean_squared_error(labels, guess, [[2], [0]], reduction=each)
        for each in [*reductions, Reduction.SUM_BY_NONZERO_WEIGHTS]
    ],
    "others": [
        tf.losses.absolute_difference(labels, guess),
        tf.losses.huber_loss(labels, guess, delta=0.5),
        tf.losses.hinge_loss(labels, guess),
        tf.losses.log_loss(labels, guess),
        tf.losses.sigmoid_cross_entropy(labels, guess, label_smoothing=0.1),
        tf.losses.softmax_cross_entropy(labels, guess, [1, 3], label_smoothing=0.1),
        tf.losses.sparse_softmax_cross_entropy([[0], [2]], guess),
    ],
    "spellings": [
        tf.reduce_max(guess, 1, keep_dims=True),
        tf.squeeze(tf.expand_dims(guess, dim=0), squeeze_dims=[0]),
        tf.where([True, False], guess, labels),
        tf.nn.moments(guess, [0], keep_dims=True),
        tf.div([-7, 7], 2),
        tf.train.piecewise_constant(11, [10, 20], [1.0, 0.5, 0.1]),
        tf.py_func(np.sort, [guess], tf.float32),
    ],
}
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    results = sess.run(fetches)
    results["power"] = sess.run([power, slope], {x: 3})
    results["called"] = [sess.run(called, {x: 2}), sess.run(called, {x: 1}), sess.run(total)]
    results["bumped"] = [sess.run(bumped, {training: flag}) for flag in (True, False, True)]
