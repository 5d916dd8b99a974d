"""What is known of a tensor without its value."""

from tests.cases.one_liners import one_liners
from tests.cases.table import Table

table = Table()
add_lines = one_liners(table)

# Shapes.
add_lines("""
    tf.TensorShape([None, 2])
    str(tf.TensorShape([2]))
    tf.TensorShape(3)
    tf.TensorShape([-1])
    tf.TensorShape([1.5])
    tf.TensorShape([1, 2]).dims
    tf.TensorShape([None]) == tf.TensorShape([None])
    tf.TensorShape(None)[0]
    tf.TensorShape(None)[1:]
    tf.TensorShape(None)[:2]
    tf.TensorShape(None)[::2]
    tf.TensorShape([1, 2])[5]
    tf.TensorShape([1, 2, 3])[::-1]
    tf.TensorShape([1, None])[-1]
    tf.TensorShape(None).as_list()
    len(tf.TensorShape(None))
    list(tf.TensorShape(None))
    bool(tf.TensorShape([]))
    tf.TensorShape([1]) + [2]
    (1,) + tf.TensorShape([2])
    [1] + tf.TensorShape([2])
    tf.TensorShape([1]) + None
    tf.TensorShape([1]) + 2
    tf.TensorShape([1]) == [1]
    tf.TensorShape([1]) == (1,)
    tf.TensorShape([1]) == 1
    tf.TensorShape([1]) != [2]
    tf.TensorShape(None) == None
    tf.TensorShape(None) == tf.TensorShape(None)
    tf.TensorShape(None) != tf.TensorShape(None)
    tf.TensorShape([1]) == 'a'
    tf.TensorShape([1]) == i[:1]
    hash(tf.TensorShape([1, 2])) == hash((1, 2))
    tf.TensorShape([1, None]).num_elements()
    tf.TensorShape([]).num_elements()
    tf.TensorShape(i)
    tf.TensorShape(np.array([1, 2]))
    tf.TensorShape(i[0])
    tf.TensorShape([i[0]])
    tf.TensorShape('ab')
    tf.TensorShape([[1]])
    tf.TensorShape([1.0])
    tf.TensorShape(f)
    tf.TensorShape([1, None]).merge_with([2, 2])
    tf.TensorShape([1]).merge_with([1, 2])
    tf.TensorShape([1]).with_rank(2)
    tf.TensorShape(None).with_rank(2)
    tf.TensorShape(None).with_rank_at_least(2)
    tf.TensorShape([1, 2]).most_specific_compatible_shape([1, 3])
    tf.TensorShape([1]).is_subtype_of(tf.TensorShape([None]))
    tf.TensorShape([1]).is_subtype_of([None])
    tf.TensorShape([1, 2]).most_specific_common_supertype([tf.TensorShape([1])])
    str(tf.TensorShape([None]))
    str(tf.TensorShape([]))
    str(tf.TensorShape(None))
    tf.TensorShape(None)
    tf.TensorShape([2]).dims[0].value
    int(tf.TensorShape([2]).dims[0])
    str(tf.TensorShape([2]).dims[0])
    tf.TensorShape([2]).ndims
    2 in tf.TensorShape([2])
    np.zeros(tf.TensorShape([2]))
    np.prod(tf.TensorShape([2, 3]))
    np.array(tf.TensorShape([2, 3]))
    tf.TensorShape([2]) * 2
    tf.TensorShape([2]).index(2)
    list(reversed(tf.TensorShape([1, 2])))
    isinstance(tf.TensorShape([2]), collections.abc.Sequence)
    tf.TensorShape([2]) < tf.TensorShape([3])
    tf.TensorShape([2]).assert_is_fully_defined()
""")

# Dtypes.
add_lines("""
    tf.float32
    str(tf.float32)
    tf.as_dtype(int)
    tf.as_dtype(float)
    tf.as_dtype('half')
    tf.string.as_numpy_dtype
    tf.string.size
    tf.bool.max
    tf.as_dtype(None)
    tf.as_dtype(str)
    tf.as_dtype(bytes)
    tf.as_dtype(complex)
    tf.as_dtype(bool)
    tf.as_dtype('int')
    tf.as_dtype('float')
    tf.as_dtype('str')
    tf.as_dtype('f4')
    tf.as_dtype(np.dtype('U3'))
    tf.as_dtype(1)
    tf.as_dtype(True)
    tf.as_dtype(0)
    tf.as_dtype(np.ones(1))
    tf.as_dtype(object)
    tf.DType(3)
    tf.DType(99)
    tf.float32 == 'float32'
    tf.float32 == np.float32
    np.float32 == tf.float32
    tf.float32 == np.dtype('float32')
    tf.float32 == 1
    tf.float32 == None
    tf.float32 != 'x'
    tf.int32 == int
    tf.int64 == int
    tf.float32 == float
    {tf.float32: 1}.get('float32')
    tf.float32.min
    tf.float16.max
    tf.bfloat16.max
    tf.uint64.max
    tf.complex64.max
    tf.string.min
    tf.float32.limits
    tf.int8.limits
    tf.bool.size
    tf.complex128.size
    tf.variant.size
    tf.bool.as_numpy_dtype
    tf.complex64.real_dtype
    tf.bool.is_unsigned
    tf.bool.is_numeric
    tf.string.is_numpy_compatible
    np.dtype(tf.float32)
    np.zeros(1, tf.float32.as_numpy_dtype)
    tf.float32.is_compatible_with('float32')
    pickle.loads(pickle.dumps(tf.int8))
""")

# Specs.
add_lines("""
    tf.TensorSpec([None, 2], name='a')
    tf.TensorSpec([1]) == tf.TensorSpec([1], name='a')
    tf.TensorSpec([1]) == tf.TensorSpec([1])
    tf.TensorSpec(None)
    tf.TensorSpec(2)
    tf.TensorSpec([1], 'int32').dtype
    tf.TensorSpec([1], None)
    tf.TensorSpec.from_tensor(f)
    tf.TensorSpec.from_tensor(w)
    tf.TensorSpec.from_tensor(1)
    tf.TensorSpec.from_spec(tf.TensorSpec([1], name='a'), 'b')
    tf.TensorSpec([None]).is_compatible_with(f)
    tf.TensorSpec([None]).is_compatible_with([1.0])
    tf.TensorSpec([1]).most_specific_common_supertype([tf.TensorSpec([2])])
    tf.TensorSpec([1]).most_specific_common_supertype([tf.TensorSpec([2], tf.int32)])
    tf.TensorSpec([1]).value_type.__name__
    tf.type_spec_from_value(1.0)
    tf.type_spec_from_value('a')
    tf.type_spec_from_value(np.ones(2))
    tf.type_spec_from_value([f, f])
    tf.type_spec_from_value({})
    tf.IndexedSlicesSpec([None, 2])
    tf.type_spec_from_value(rows)
    rows.shape
    str(rows)
    rows.name
    tf.IndexedSlices(f, i).shape
    tf.convert_to_tensor(rows, tf.int32)
    rows * 2
    f[:1] + rows
""")

# Errors, device names and scopes.
add_lines("""
    tf.errors.InvalidArgumentError(None, None, 'x')
    tf.errors.InvalidArgumentError(None, None, 'x').error_code
    str(tf.errors.NotFoundError(None, None, 'x'))
    tf.errors.OpError(None, None, 'x', 3).error_code
    tf.errors.OpError(None, None, 'x', 3).args
    tf.DeviceSpec.from_string('/gpu:0').to_string()
    tf.DeviceSpec.from_string('cpu').to_string()
    tf.DeviceSpec.from_string('/foo:0')
    tf.name_scope(None)
    tf.name_scope('a').name
""")
