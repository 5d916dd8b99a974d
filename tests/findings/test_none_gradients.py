"""The six reasons for a missing gradient, each beside correct code that looks like it."""

from tests.findings.programs import check, each_program, findings_of, new_namespace


@each_program("""
## after the tape
with tf.GradientTape() as tape:
    y = x * x
loss = tf.reduce_sum(y)  # <- outside-tape `grad` is None | tf.reduce_sum(y) | Indent
grad = tape.gradient(loss, x)
## before the tape, in a helper
def features(v):
    return tf.tanh(v)  # <- outside-tape before | `x`
h = features(x)
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(h * w)
tape.gradient(loss, [x, w])
## paused, in each round of a loop
for _ in range(50):
    with tf.GradientTape() as tape:
        y = x * 2
        with tape.stop_recording():
            z = y * y  # <- outside-tape not recording | (x50)
        loss = tf.reduce_sum(z)
    tape.gradient(loss, x)
## inner gradient
with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        y = w**3
slope = inner.gradient(y, w)  # <- outside-tape inner gradient
outer.gradient(slope, w)
## inner gradient, traced
@tf.function
def curvature():
    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            y = w**3
    slope = inner.gradient(y, w)  # <- outside-tape inner gradient
    return outer.gradient(slope, w)
curvature()
## a traced call after the tape
@tf.function
def total(y):
    return tf.reduce_sum(y)
with tf.GradientTape() as tape:
    y = x * x
loss = total(y)  # <- outside-tape total(y)
tape.gradient(loss, x)
## a tape in a traced function
@tf.function
def step():
    with tf.GradientTape() as tape:
        y = x * x
    loss = tf.reduce_sum(y)  # <- outside-tape `loss` | `x`
    return tape.gradient(loss, x)
step()
## another thread
import threading
results = []
def work():
    results.append(x * x)  # <- outside-tape thread
with tf.GradientTape() as tape:
    thread = threading.Thread(target=work)
    thread.start(), thread.join()
tape.gradient(results[0], x)
## a reset
with tf.GradientTape() as tape:
    y = w * w  # <- outside-tape reset
    tape.reset()
    z = y * 2
tape.gradient(z, w)
## a Jacobian
with tf.GradientTape() as tape:
    y = x * x
z = y + 1  # <- outside-tape
tape.jacobian(z, x)
## a Jacobian with zeros asked for
with tf.GradientTape() as tape:
    y = x * x
z = y + 1  # <- outside-tape is zero
tape.jacobian(z, x, unconnected_gradients="zero")
## sound: a metric after the tape
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(x * x)
scaled = loss / 3
tape.gradient(loss, x)
## sound: fixed features before the tape, and a pause for logging
h = tf.tanh(x)
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(h * w)
    with tape.stop_recording():
        size = tf.abs(w)
tape.gradient(loss, w)
## sound: a second derivative
with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        y = w**3
    slope = inner.gradient(y, w)
outer.gradient(slope, w)
## sound: a target computed before the tape from the same variable
target = x * 0.5
with tf.GradientTape() as tape:
    loss = tf.reduce_sum((x - target) ** 2)
tape.gradient(loss, x)
""")
def test_outside_tape(source):
    check(source)


@each_program("""
## a constant
c = tf.constant(3.0)
with tf.GradientTape() as tape:
    y = c * c
tape.gradient(y, c)  # <- not-watched `c` | watch
## a frozen layer, through a module
class Dense(tf.Module):
    def __init__(self):
        self.kernel = tf.Variable(1.0, trainable=False)
        self.bias = tf.Variable(0.0, trainable=False)
layer = Dense()
with tf.GradientTape() as tape:
    y = layer.kernel * w + layer.bias
tape.gradient(y, [w, *layer.variables])  # <- not-watched `layer.kernel` | `layer.bias` | trainable
## too late, for None
c = tf.constant(3.0)
with tf.GradientTape() as tape:
    y = c * c
    tape.watch(c)
tape.gradient(y, c)  # <- not-watched before line 4
## too late, for a wrong number
c = tf.constant(3.0)
with tf.GradientTape() as tape:
    y = c * c
    tape.watch(c)
    y += c
tape.gradient(y, c)  # <- not-watched lacks a part
## a tensor takes the name of a variable
for _ in range(2):
    with tf.GradientTape() as tape:
        loss = w * w
    g = tape.gradient(loss, w)  # <- not-watched `w` is not a variable | assign_sub
    w = w if g is None else w - 0.1 * g
## nothing watched
with tf.GradientTape(watch_accessed_variables=False) as tape:
    y = w * w
tape.gradient(y, w)  # <- not-watched watch_accessed_variables
## an argument of a traced function
@tf.function
def slope(a):
    with tf.GradientTape() as tape:
        y = tf.sin(a)
    return tape.gradient(y, a)  # <- not-watched `a`
slope(tf.constant(1.0))
## sound: a frozen layer that nobody asks about
frozen = tf.Variable(2.0, trainable=False)
with tf.GradientTape() as tape:
    y = frozen * w
tape.gradient(y, w)
## sound: watched in time, after other work
a, b = tf.constant(1.0), tf.constant(2.0)
with tf.GradientTape() as tape:
    tape.watch(a)
    size = tf.abs(b) * tf.cast(tf.size(b), tf.float32)
    y = a * 2
    tape.watch(b)
    y *= b
tape.gradient(y, [a, b])
## sound: watching what is on the tape already
with tf.GradientTape() as tape:
    h = w * 2
    y = h * h
    tape.watch([h, w])
tape.gradient(y, [h, w])
""")
def test_not_watched(source):
    check(source)


@each_program("""
## numpy
with tf.GradientTape() as tape:
    y = x * x
    print(w.numpy())
    z = np.mean(y.numpy())  # <- left-tensorflow y.numpy() | `x`
    loss = tf.constant(z) * w
tape.gradient(loss, [x, w])
## float
with tf.GradientTape() as tape:
    scale = float(w * w)  # <- left-tensorflow float(w * w)
    loss = tf.reduce_sum(x * scale)
tape.gradient(loss, [x, w])
## a NumPy function in a helper
def activation(h):
    return np.tanh(h)  # <- left-tensorflow np.tanh(h)
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(activation(x * 2))
tape.gradient(loss, x)
## a NumPy function that is written in Python
with tf.GradientTape() as tape:
    loss = w * np.mean(x * x)  # <- left-tensorflow np.mean(x * x)
tape.gradient(loss, x)
## numpy_function in a traced function
@tf.function
def f(h):
    return tf.numpy_function(np.sin, [h], tf.float32)  # <- left-tensorflow
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(f(x * 2))
tape.gradient(loss, x)
## the same array comes back
with tf.GradientTape() as tape:
    h = (x * x).numpy()  # <- left-tensorflow lacks a part
    loss = tf.reduce_sum(h * x)
tape.gradient(loss, x)
## logging is not to blame
unused = tf.Variable(1.0)
with tf.GradientTape() as tape:
    print(unused.numpy())
    loss = w * 2.0
tape.gradient(loss, unused)  # <- unconnected
## sound: logging
for _ in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(x * np.float32([1, 2, 3]))
        print(loss.numpy(), float(loss))
    x.assign_sub(0.1 * tape.gradient(loss, x))
## sound: a penalty on the distance from where it started
start = x.numpy()
with tf.GradientTape() as tape:
    loss = tf.reduce_sum((x - start) ** 2)
tape.gradient(loss, x)
## sound: indices and data through NumPy
data = tf.constant([1.0, 0.0, 1.0])
with tf.GradientTape() as tape:
    best = tf.argmax(x).numpy()
    loss = x[best] + tf.reduce_sum(x * data.numpy())
tape.gradient(loss, x)
## sound: a value that was stopped on purpose, and a threshold
with tf.GradientTape() as tape:
    target = tf.stop_gradient(x * x).numpy()
    limit = tf.reduce_mean(x).numpy()
    loss = tf.reduce_sum(tf.where(x > limit, x - target, 0.0))
tape.gradient(loss, x)
## sound: NumPy under a custom gradient
@tf.custom_gradient
def passing(h):
    return tf.constant(h.numpy()), lambda upstream: upstream
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(passing(x * x))
tape.gradient(loss, x)
""")
def test_left_tensorflow(source):
    check(source)


@each_program("""
## argmax
with tf.GradientTape() as tape:
    guess = tf.argmax(x * w)  # <- not-differentiable tf.argmax(x * w) | int64 | `x` and `w`
    loss = tf.square(tf.cast(guess, tf.float32) - 1)
tape.gradient(loss, [x, w])
## an integer variable
n = tf.Variable(3)
with tf.GradientTape() as tape:
    y = tf.cast(n, tf.float32) ** 2  # <- not-differentiable int32
tape.gradient(y, n)
## stop_gradient
with tf.GradientTape() as tape:
    y = tf.stop_gradient(w * w)  # <- not-differentiable
    y *= 2
tape.gradient(y, w)
## round in a loop in a traced function
@tf.function
def quantise(h, n):
    total = tf.zeros_like(h)
    for _ in tf.range(n):
        total += tf.round(h)  # <- not-differentiable tf.round(h)
    return total
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(quantise(x, 3))
tape.gradient(loss, x)
## both branches, under a traced tape
@tf.function
def step():
    with tf.GradientTape() as tape:
        h = tf.floor(w)  # <- not-differentiable
        y = h * 2 if h > 0 else h * 3
    return tape.gradient(y, w)
step()
## only a Python condition
with tf.GradientTape() as tape:
    y = x * 2 if w > 0 else x  # <- not-differentiable w > 0
tape.gradient(y, [x, w])
## an index
table = tf.constant([5.0, 6.0, 7.0])
with tf.GradientTape() as tape:
    best = tf.argmax(x)  # <- not-differentiable
    y = table[best]
tape.gradient(y, x)
## a custom gradient of None
@tf.custom_gradient
def blind(h):
    return h * 2, lambda upstream: None
with tf.GradientTape() as tape:
    y = blind(w * 1)  # <- not-differentiable custom gradient
tape.gradient(y, w)
## sound: straight through
with tf.GradientTape() as tape:
    y = x + tf.stop_gradient(tf.round(x) - x)
tape.gradient(y, x)
## sound: a mask and an accuracy beside the loss
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(x * tf.cast(x > 1, tf.float32))
    right = tf.argmax(x) == 2
tape.gradient(loss, x)
## sound: a stop on purpose, with zeros asked for
with tf.GradientTape() as tape:
    y = tf.stop_gradient(w) * x
tape.gradient(y, [w, x], unconnected_gradients="zero")
## sound: the indices of IndexedSlices
rows = tf.IndexedSlices(tf.ones([2]), tf.constant([0, 1]), tf.constant([3]))
with tf.GradientTape() as tape:
    tape.watch(rows)
    y = tf.reduce_sum(tf.convert_to_tensor(rows))
tape.gradient(y, rows)
""")
def test_not_differentiable(source):
    check(source)


@each_program("""
## assign_add
total = tf.Variable(0.0)
with tf.GradientTape() as tape:
    total.assign_add(w * w)  # <- through-assign `w` | total.assign_add(w * w)
    y = total**2
tape.gradient(y, w)
## a new variable
with tf.GradientTape() as tape:
    h = tf.Variable(x * 2)  # <- through-assign new variable
    y = tf.reduce_sum(h)
tape.gradient(y, x)
## a slice
buffer = tf.Variable([0.0, 0.0])
with tf.GradientTape() as tape:
    buffer[0].assign(w * 3)  # <- through-assign
    y = tf.reduce_sum(buffer)
tape.gradient(y, w)
## in a traced function
state = tf.Variable(0.0)
@tf.function
def advance(h):
    state.assign(h * 2)  # <- through-assign
    return state + 1
with tf.GradientTape() as tape:
    y = advance(w * 1)
tape.gradient(y, w)
## in a branch of one traced function, read after it
state = tf.Variable(0.0)
@tf.function
def remember(h):
    if h > 0:
        state.assign(h * 2)  # <- through-assign
remember(w * 1)
with tf.GradientTape() as tape:
    y = state * state
tape.gradient(y, w)
## earlier training is not to blame
other = tf.Variable(1.0)
with tf.GradientTape() as tape:
    first = w * other
w.assign_sub(0.1 * tape.gradient(first, w))
with tf.GradientTape() as tape:
    second = w * w
tape.gradient(second, other)  # <- unconnected
## sound: a moving average
average = tf.Variable(0.0, trainable=False)
with tf.GradientTape() as tape:
    h = x * w
    average.assign(0.9 * average + 0.1 * tf.reduce_mean(h))
    loss = tf.reduce_sum(h - average)
tape.gradient(loss, [x, w])
## sound: the gradient for the assigned variable itself
with tf.GradientTape() as tape:
    w.assign(tf.reduce_sum(x))
    y = w * w
tape.gradient(y, w)
## sound: a variable that starts as a copy
copy = tf.Variable(x * 1)
with tf.GradientTape() as tape:
    y = copy * copy
tape.gradient(y, copy)
""")
def test_through_assign(source):
    check(source)


@each_program("""
## an unused variable
for _ in range(20):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(x * x)
    tape.gradient(loss, [x, w])  # <- unconnected `loss` does not depend on `w` | (x20)
## a slice of the source
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(x * x)
tape.gradient(loss, x[0])  # <- unconnected made after it
## only its shape
with tf.GradientTape() as tape:
    y = tf.ones_like(x) * w
tape.gradient(y, x)  # <- unconnected
## one result of a traced function
@tf.function
def both(a, b):
    return a * 2
with tf.GradientTape() as tape:
    y = both(x * 1, w * 1)
tape.gradient(y, w)  # <- unconnected
## the second derivative of a line
with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        y = 5 * w
    slope = inner.gradient(y, w)
outer.gradient(slope, w)  # <- unconnected linear
## sound: zeros asked for
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(x)
tape.gradient(loss, [x, w], unconnected_gradients=tf.UnconnectedGradients.ZERO)
## sound: a gradient that is zero
with tf.GradientTape() as tape:
    loss = tf.nn.relu(-w) + 0 * x
tape.gradient(loss, [x, w])
## sound: two targets, each with its source
with tf.GradientTape() as tape:
    losses = {"a": x * x, "b": w * w}
tape.gradient(losses, [x, w])
""")
def test_unconnected(source):
    check(source)


@each_program("""
## a source that nobody watched
rows = tf.ones([2, 3])
with tf.GradientTape() as tape:
    y = tf.sin(rows)
j = tape.batch_jacobian(y, rows)  # <- not-watched `j` is zero
## an op without a gradient, row by row
rows = tf.Variable(tf.ones([2, 3]))
with tf.GradientTape(persistent=True) as tape:
    y = tf.round(rows)  # <- not-differentiable is zero
tape.batch_jacobian(y, rows, experimental_use_pfor=False)
## in a traced function
@tf.function
def f(rows):
    with tf.GradientTape() as tape:
        tape.watch(rows)
        y = tf.sin(rows)
    z = 2 * y  # <- outside-tape is zero
    return tape.batch_jacobian(z, rows)
f(tf.ones([2, 3]))
## sound: zeros were asked for
rows = tf.Variable(tf.ones([2, 3]))
with tf.GradientTape() as tape:
    y = tf.round(rows)
tape.batch_jacobian(y, rows, unconnected_gradients="zero")
## sound: the slope is zero
rows = tf.Variable(tf.ones([2, 3]))
with tf.GradientTape() as tape:
    y = tf.nn.relu(-rows)
tape.batch_jacobian(y, rows)
## sound: a Hessian for each row
rows = tf.ones([2, 3])
with tf.GradientTape() as outer:
    outer.watch(rows)
    with tf.GradientTape() as inner:
        inner.watch(rows)
        y = tf.sin(rows)
    slopes = inner.gradient(y, rows)
outer.batch_jacobian(slopes, rows)
""")
def test_zeros_that_batch_jacobian_gives_in_place_of_none(source):
    check(source)


def test_an_op_from_before_the_recording_is_said_to_be_unknown():
    source = """
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(h)
        tape.gradient(loss, x)  # <- outside-tape unknown | `h`
    """
    check(source, new_namespace("h = x * x"))


def test_data_from_before_the_recording_is_named_as_the_only_other_way():
    source = """
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(data * w)
        tape.gradient(loss, x)  # <- unconnected unless through `data`
    """
    check(source, new_namespace("data = tf.constant([1.0, 2.0])"))


def test_a_tape_from_before_the_recording():
    before = "with tf.GradientTape(persistent=True) as tape:\n    y = x * x"
    source = """
        tape.gradient(y, x)
        tape.gradient(y * 2, x)  # <- outside-tape
    """
    check(source, new_namespace(before))


def test_the_last_recording_is_remembered():
    namespace = new_namespace()
    findings_of("with tf.GradientTape() as tape:\n    y = tf.round(x)", namespace)
    (finding,) = findings_of("\n\n\ntape.gradient(y, x)", namespace)
    assert (finding.kind, finding.line) == ("not-differentiable", 2)
