import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
tf.reset_default_graph()
tf.set_random_seed(777)
rng = np.random.RandomState(0)
train_x = rng.rand(20) * 5
train_y = 1.5 * train_x + 0.5 + rng.randn(20) * 0.1

X = tf.placeholder("float")
Y = tf.placeholder("float")
W = tf.Variable(tf.random_normal([1]), name="weight")
b = tf.Variable(rng.randn(), name="bias")
prediction = tf.add(tf.multiply(X, W), b)
cost = tf.div(tf.reduce_sum(tf.pow(prediction - Y, 2)), 2 * len(train_x))
train = tf.train.GradientDescentOptimizer(0.05).minimize(cost)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    first_weight = W.eval()
    for _ in range(5):
        for x, y in zip(train_x, train_y, strict=True):
            sess.run(train, feed_dict={X: x, Y: y})
    results = {
        "first_weight": first_weight,
        "fitted": sess.run([W, b]),
        "cost": cost.eval({X: train_x, Y: train_y}),
        "names": [v.name for v in tf.trainable_variables()],
    }
