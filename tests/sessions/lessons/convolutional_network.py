import numpy as np
import tensorflow.compat.v1 as tf

rng = np.random.RandomState(3)
images, labels = rng.rand(10, 64), np.eye(4)[rng.randint(0, 4, 10)]

graph = tf.Graph()
with graph.as_default():
    tf.set_random_seed(5)
    x = tf.placeholder(tf.float32, [None, 64])
    y = tf.placeholder(tf.float32, [None, 4])
    with tf.name_scope("conv"):
        kernel = tf.Variable(tf.truncated_normal([3, 3, 1, 4], stddev=0.1), name="kernel")
        bias = tf.Variable(tf.constant(0.1, shape=[4]))
        image = tf.reshape(x, [-1, 8, 8, 1])
        conv = tf.nn.conv2d(image, filter=kernel, strides=[1, 1, 1, 1], padding="SAME")
        pool = tf.nn.max_pool(
            value=tf.nn.relu(conv + bias), ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME"
        )
    with tf.name_scope("readout"):
        flat = tf.reshape(pool, [-1, np.prod(pool.get_shape().as_list()[1:])])
        weights = tf.get_variable("weights", [64, 4], initializer=tf.initializers.he_normal())
        logits = tf.matmul(flat, weights)
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels=y, logits=logits))
    train = tf.train.RMSPropOptimizer(0.05, momentum=0.1).minimize(loss)
    init = tf.global_variables_initializer()
    names = [v.name for v in tf.global_variables()]
    graph.finalize()

with tf.Session(graph=graph) as sess:
    init.run()
    losses = [sess.run({"loss": loss, "_": train}, {x: images, y: labels})["loss"] for _ in "12345"]
    results = {"losses": losses, "bias": sess.run(bias), "names": names}
