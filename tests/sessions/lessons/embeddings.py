import numpy as np
import tensorflow.compat.v1 as tf

optimizers = {
    "descent": tf.train.GradientDescentOptimizer(0.1),
    "momentum": tf.train.MomentumOptimizer(0.1, 0.9),
    "nesterov": tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    "adagrad": tf.train.AdagradOptimizer(0.1),
    "rmsprop": tf.train.RMSPropOptimizer(0.1, momentum=0.5),
    "centered": tf.train.RMSPropOptimizer(0.1, centered=True),
    "adam": tf.train.AdamOptimizer(0.1),
}
results = {}
for name, optimizer in optimizers.items():
    with tf.Graph().as_default(), tf.Session() as sess:
        table = tf.Variable(np.arange(1.0, 9.0).reshape(4, 2) / 4)
        scale = tf.Variable([1.0, -2.0], dtype=tf.float64, constraint=lambda s: tf.maximum(s, -1.8))
        ids = tf.placeholder(tf.int32, [None])
        loss = tf.reduce_sum(tf.square(tf.nn.embedding_lookup(table, ids) * scale - 1)) / 10
        train = optimizer.minimize(loss)
        sess.run(tf.global_variables_initializer())
        for batch in ([0, 2, 0], [1], [2, 1]):
            sess.run(train, {ids: batch})
        results[name] = [sess.run([table, scale]), optimizer.get_slot_names()]
        results[name].append([v.name for v in optimizer.variables()])
