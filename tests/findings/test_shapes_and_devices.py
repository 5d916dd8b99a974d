"""Broadcasts that nobody meant, and ops that ran somewhere else than was asked."""

import pytest

import tfnb as tf
from tests.findings.programs import check, each_program, new_namespace

DATA = """
inputs, labels = tf.constant([[1.0, 0.0], [2.0, 1.0], [0.0, 3.0]]), tf.constant([1.0, 0.0, 1.0])
kernel = tf.Variable([[0.5], [1.0]])
"""


@each_program("""
## a squared error
for _ in range(4):
    with tf.GradientTape() as tape:
        guess = inputs @ kernel
        errors = guess - labels  # <- surprising-broadcast `guess` of shape [3, 1] | [3, 3] | (x4)
        loss = tf.reduce_mean(tf.square(errors))
    tape.gradient(loss, kernel)
## an accuracy, in two reductions
right = labels == tf.cast(inputs @ kernel > 1, tf.float32)  # <- surprising-broadcast
accuracy = tf.reduce_mean(tf.reduce_mean(tf.cast(right, tf.float32), axis=-1))
## a cross-entropy
p = tf.sigmoid(inputs @ kernel)
y, log = labels, tf.math.log
loss = -tf.reduce_mean(y * log(p) + (1 - y) * log(1 - p))  # <- surprising-broadcast (x1)
## traced with an unknown batch, and no loss returned
@tf.function(input_signature=[tf.TensorSpec([None, 2]), tf.TensorSpec([None])])
def step(a, b):
    with tf.GradientTape() as tape:
        errors = a @ kernel - b  # <- surprising-broadcast [n, n] | (x2)
        loss = tf.reduce_sum(errors**2)
    return tape.gradient(loss, kernel)
step(inputs, labels), step(inputs, labels)
## out of a traced function
errors = tf.function(lambda a, b: a - b)  # <- surprising-broadcast
loss = tf.reduce_sum(errors(inputs @ kernel, labels))
## sound: all pairs of one vector
column = tf.reshape(x, [-1, 1])
spread = tf.reduce_mean(tf.abs(column - x))
traced = tf.function(lambda v: tf.reduce_mean(tf.reshape(v, [-1, 1]) - v))(x)
apart = tf.function(lambda a, b: tf.reduce_mean(a - b))(column, x)
## sound: a table that stays a table
table = (inputs @ kernel) * labels
nearest = tf.reduce_mean(tf.reduce_min(table, axis=1))
## sound: an axis added for this op
ranking = tf.reduce_mean(tf.nn.relu(x[:, None] - labels))
ranking = tf.reduce_mean(tf.nn.relu(tf.expand_dims(x, 1) - labels))
## sound: distances, and a layer as wide as its batch
squares = tf.reduce_sum(inputs**2, 1, keepdims=True) + tf.reduce_sum((inputs + 1) ** 2, 1)
mean = tf.reduce_mean(squares - 2 * inputs @ tf.transpose(inputs + 1))
out = tf.reduce_sum(tf.tanh(inputs[:, :1] * x) @ tf.ones([3, 1]))
## sound: shapes that agree, and a bias of one element
loss = tf.reduce_mean(tf.squeeze(inputs @ kernel + tf.ones([1]), -1) - labels)
""")
def test_surprising_broadcast(source):
    check(source, new_namespace(DATA))


@each_program("""
## no such GPU
with tf.device("/GPU:7"):
    y = x * x  # <- device-fallback GPU:7 | CPU:0
    z = y + 1
## no such CPU, in a traced loop
@tf.function
def f(h):
    for _ in tf.range(3):
        with tf.device("/CPU:63"):
            h = tf.sin(h)  # <- device-fallback (x3)
    return h
f(x)
## a variable
with tf.device("/GPU:7"):
    v = tf.Variable(1.0)  # <- device-fallback
## sound: the CPU
with tf.device("/CPU:0"):
    y = x * x
## sound: an inner scope that exists
with tf.device("/GPU:7"), tf.device("/CPU:0"):
    y = x * x
## sound: a branch that is not taken
@tf.function
def f(h):
    if h < 0:
        with tf.device("/GPU:7"):
            h = tf.sin(h)
    return h
f(w * 1)
""")
def test_device_fallback(source):
    check(source)


def test_a_refusal_is_an_error_and_no_finding():
    tf.config.set_soft_device_placement(False)
    source = """
        with raises(tf.errors.InvalidArgumentError), tf.device("/GPU:7"):
            x * x
    """
    try:
        check(source, new_namespace() | {"raises": pytest.raises})
    finally:
        tf.config.set_soft_device_placement(True)
