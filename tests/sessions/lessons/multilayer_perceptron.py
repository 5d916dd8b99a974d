import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
tf.reset_default_graph()
tf.set_random_seed(3)
rng = np.random.RandomState(2)
points = rng.randn(64, 2)
classes = (points[:, 0] * points[:, 1] > 0).astype(int)


def dense(inputs, units, name):
    with tf.variable_scope(name, regularizer=lambda w: 0.01 * tf.nn.l2_loss(w)):
        w = tf.get_variable("w", [inputs.get_shape()[1].value, units])
        b = tf.get_variable("b", [units], initializer=tf.constant_initializer(0.1))
        return tf.nn.xw_plus_b(inputs, w, b)


x = tf.placeholder(tf.float32, [None, 2])
y = tf.placeholder(tf.int64, [None])
keep_prob = tf.placeholder_with_default(1.0, [])
hidden = tf.nn.dropout(tf.nn.relu(dense(x, 16, "hidden")), keep_prob)
logits = dense(hidden, 2, "out")
tf.losses.sparse_softmax_cross_entropy(labels=y, logits=logits)
loss = tf.losses.get_total_loss()
optimizer = tf.train.AdamOptimizer(0.05)
gradients, variables = zip(*optimizer.compute_gradients(loss), strict=True)
clipped, _ = tf.clip_by_global_norm(gradients, 0.5)
train = optimizer.apply_gradients(zip(clipped, variables, strict=True))
correct = tf.count_nonzero(tf.nn.in_top_k(logits, y, 1))

size = 0
for variable in tf.trainable_variables():
    size += np.prod([dim.value for dim in variable.get_shape()])

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.initialize_all_variables())
    feed = {x: points, y: classes}
    losses = [sess.run([train, loss], {**feed, keep_prob: 0.9})[1] for _ in range(20)]
    results = {
        "losses": losses[::5],
        "correct": sess.run(correct, feed),
        "size": size,
        "names": [v.name for v in tf.global_variables()],
    }
