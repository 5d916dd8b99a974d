import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
tf.reset_default_graph()
rng = np.random.RandomState(1)
classes = rng.randint(0, 3, 60)
images = rng.randn(60, 8) + 2 * np.eye(8)[classes]
labels = np.eye(3)[classes]

x = tf.placeholder(tf.float32, [None, 8], name="x")
y_ = tf.placeholder(tf.float32, [None, 3], name="labels")
W = tf.Variable(tf.zeros([8, 3]))
b = tf.Variable(tf.zeros([3]))
y = tf.nn.softmax(tf.matmul(x, W) + b, name="y")
cross_entropy = tf.reduce_mean(-tf.reduce_sum(y_ * tf.log(y), reduction_indices=[1]))
step = tf.train.get_or_create_global_step()
rate = tf.train.exponential_decay(0.5, step, 4, 0.8, staircase=True)
train_step = tf.train.MomentumOptimizer(rate, 0.5).minimize(cross_entropy, global_step=step)
accuracy = tf.reduce_mean(tf.to_float(tf.equal(tf.argmax(y, 1), tf.argmax(y_, dimension=1))))

sess = tf.InteractiveSession()
tf.global_variables_initializer().run()
for i in range(12):
    batch = slice(i % 3 * 20, i % 3 * 20 + 20)
    train_step.run({x: images[batch], y_: labels[batch]})
results = {
    "accuracy": accuracy.eval({x: images, y_: labels}),
    "by_name": sess.run("y:0", {"x:0": images[:2]}),
    "step": tf.train.global_step(sess, step),
    "rate": rate.eval(),
    "names": [v.name for v in tf.global_variables()],
}
sess.close()
