"""Tensors among Python and NumPy values."""

from tests.cases.one_liners import one_liners
from tests.cases.table import Table

table = Table()
add_lines = one_liners(table)

# Operators and Python's protocols.
add_lines("""
    i + f
    i * 0.5
    i + np.array([0.5])
    f + np.array([1, 2])
    tf.add(1, 2.0)
    tf.add(1.0, 2)
    tf.add(1, f)
    tf.add(np.ones(2), f)
    tf.multiply(2, f)
    tf.multiply(2.0, i)
    tf.multiply(i, 2.0)
    tf.multiply(2, 2.0)
    tf.maximum(0.0, [1, -1])
    tf.maximum(0, f)
    tf.sin(i)
    tf.sqrt(i)
    tf.sin(1)
    tf.sqrt(4)
    tf.exp(1)
    tf.constant(True) + tf.constant(True)
    i / 2
    i / 2.0
    i / f
    f / i
    2 / i
    i == f
    i == 1.5
    i == None
    i == 'a'
    i == [1, 2, 3]
    i < 1.5
    i & i
    f & f
    ~i
    i ** 0.5
    f ** 2
    i + None
    bool(i)
    len(c)
    iter(c)
    hash(c)
    int(f)
    float(f[:1])
    [1, 2][i[0]]
    f.T
    f.reshape
    f.name
    f.op
    w.name
    w.assign(i)
    w.assign(f)
    w.assign_add(f)
    f[5]
    f[1.0]
    f[[0, 1]]
    f[i]
    f[0, 0]
    f[::0]
    c.ref()
    divmod(c, 2)
    f + True
    i + True
    f + 1j
    i + 2 ** 40
    f + np.float64(1)
    i + np.float32(0.5)
    f + [1, 2]
    [1, 2] + f
    (1, 2) * f
    f + 'a'
    f + w
    1.0 in f
    list(i)
    sum(i)
    max(f)
    int(c)
    int(tf.constant('12'))
    float(tf.constant('1.5'))
    int(i[:1])
    bool(i[:1])
    bool(i[:0])
    bool(tf.constant(''))
    complex(c)
    range(i[1])
    range(i[:1])
    type(f).__name__
    f.ndim
    f.size
    f.astype
    f.tolist
    f.set_shape([3])
    f.set_shape([None])
    f.get_shape()
    +f
    abs(i)
    reversed(i).__next__()
    pickle.loads(pickle.dumps(f))
    pickle.loads(pickle.dumps(tf.constant('a')))
    copy.deepcopy(f) is f
    f.ref() == f.ref()
    hash(w)
    w.ref()
""")

# Printing.
add_lines("""
    f'{c:.2f}'
    f'{f}'
    f'{c}'
    str(tf.constant('a'))
    w
    str(w)
    str(tf.constant(1.1, tf.bfloat16))
    '%d %.1f' % (c, c)
    f'{i[0]:03d}'
    f'{f:.2f}'
    f'{f!s}'
    f"{tf.constant('a')}"
    f'{tf.constant(True)}'
    f'{tf.constant(0.1)}'
    f'{tf.constant([[1], [2]])}'
    str(tf.constant(0.1))
    tf.zeros([0, 2])
    tf.zeros([2, 1])
    str(tf.zeros([2, 1]))
    str(tf.constant(['a']))
    f'{tf.float32}'
""")

# NumPy.
add_lines("""
    np.array([1, 2]) + f
    c.numpy()
    np.float64(1) + f
    np.ones(2) @ tf.ones([2, 2])
    np.ones(2) == f
    np.ones(2) < f
    np.sin(f)
    np.add(f, 1)
    np.sum(f)
    np.mean(i)
    np.asarray(tf.constant('a'))
    np.asarray(w)
    np.array([c, c])
    np.array([f, f])
    np.float32(c)
    np.arange(3)[i]
    np.arange(3)[i[0]]
    np.zeros(i)
    np.asarray(f, dtype='int8')
    np.reshape(f, [2, 1])
    np.transpose(f)
    np.isscalar(c)
    np.ndim(f)
    np.shape(f)
    np.size(f)
    type(tf.constant('a').numpy())
    type(c.numpy())
    f.__array__().flags.writeable
""")
