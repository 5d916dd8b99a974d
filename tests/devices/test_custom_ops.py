import pytest
import torch

import tfnb as tf
from tfnb._src.core.op_def import registry
from tfnb._src.devices import custom_ops
from tfnb.runtime import FLOATING, Host, T, op, tensor_of

Int32 = tensor_of(tf.int32)

ZERO_OUT = """
from tfnb.runtime import T, op

@op()
def ZeroOut(to_zero: T, *, keep: int = 1) -> T:
    result = to_zero.clone()
    result[keep:] = 0
    return result
"""


@pytest.fixture(autouse=True)
def _same_ops_afterwards():
    yield
    while custom_ops.declared:
        del registry[custom_ops.declared.popitem()[0]]


def declare_power(power):
    @op(T=FLOATING)
    def Power(x: T) -> T:
        return x**power

    Power.gradients(lambda upstream, x: upstream * power * x ** (power - 1))
    return Power


@pytest.mark.parametrize("traced", [False, True])
def test_values_and_derivatives(traced):
    cube = tf.function(declare_power(3)) if traced else declare_power(3)
    x = tf.Variable(2.0)
    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            y = cube(x)
        slope = inner.gradient(y, x)
    with tf.autodiff.ForwardAccumulator(x, tf.constant(1.0)) as forward:
        z = cube(x)
    assert list(map(float, (y, slope, outer.gradient(slope, x), forward.jvp(z)))) == [8, 12, 12, 12]


def test_it_maps_and_runs_on_a_custom_device():
    square = declare_power(2)
    assert tf.vectorized_map(square, tf.constant([2.0, 3.0])).numpy().tolist() == [4, 9]
    with tf.runtime.LoggingDevice() as device:
        assert float(square(3.0)) == 9
    assert device.log == ["Power"]


def test_a_cell_can_run_again():
    for power in (2, 3):
        declare_power(power)
        assert float(tf.raw_ops.Power(x=2.0)) == 2**power


def test_several_outputs_host_inputs_and_a_shape_rule():
    @op(outputs=("head", "count"), T=[tf.float32])
    def Head(x: T, size: Host[Int32]) -> tuple[T, Int32]:
        return x[:size], torch.tensor(len(x), dtype=torch.int32)

    assert (
        tf.function(lambda x: Head(x, 2)).get_concrete_function(tf.ones(5)).outputs[0].shape.rank
        is None
    )
    Head.shape(lambda x, size: ([size], []))
    traced = tf.function(lambda x: Head(x, 2)).get_concrete_function(tf.ones(5))
    assert traced.outputs[0].shape == (2,) and int(traced(tf.ones(5))[1]) == 5
    with pytest.raises(tf.errors.InvalidArgumentError, match="only float32"):
        Head([1], 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x: x.sum(), "as torch.int32, not torch.int64"),
        (lambda x: x.tolist(), "not list"),
        (lambda x: x.add_(1), "changed an input"),
        (lambda x: x.nothing, r"AttributeError.* line \d+ of the kernel: return body\(x\)"),
    ],
)
def test_a_faulty_kernel_is_explained(body, words):
    @op()
    def Faulty(x: T) -> T:
        return body(x)

    for run in (Faulty, tf.function(Faulty)):
        with pytest.raises(tf.errors.InvalidArgumentError, match=words):
            run(tf.constant([1, 2]))


def test_a_faulty_declaration_is_explained():
    def Sin(x: T) -> T: ...
    def Silent(x: T): ...
    def Pair(x: T) -> tuple[T, T]: ...
    def Bare(x) -> T: ...
    def Loose(x: Int32) -> T: ...

    faults = {
        Sin: "built in",
        Silent: "returns",
        Pair: "2 outputs",
        Bare: "annotation",
        Loose: "'T'",
    }
    for kernel, words in faults.items():
        with pytest.raises((TypeError, tf.errors.AlreadyExistsError), match=words):
            op()(kernel)
    assert float(tf.raw_ops.Sin(x=0.0)) == 0


def test_a_python_file_of_ops(tmp_path):
    (tmp_path / "ops.py").write_text(ZERO_OUT, encoding="utf-8-sig", newline="\r\n")
    for _ in range(2):
        module = tf.load_op_library(tmp_path / "ops.py")
        tf.RegisterGradient("ZeroOut")(lambda op, upstream, f=module.zero_out: f(upstream))
    assert module.zero_out([5, 4, 3], keep=2).numpy().tolist() == [5, 4, 0]
    x = tf.Variable([5.0, 4.0])
    with tf.GradientTape() as tape:
        y = module.zero_out(x)
    assert tape.gradient(y, x).numpy().tolist() == [1, 0]


def test_a_folder_of_ops(tmp_path):
    (tmp_path / "ops.py").write_text(ZERO_OUT)
    (tmp_path / "notes.txt").write_text("no ops")
    tf.load_library(str(tmp_path))
    assert tf.raw_ops.ZeroOut(to_zero=[5, 4]).numpy().tolist() == [5, 0]


def test_a_library_of_torchs(tmp_path, monkeypatch, caplog):
    """Compiling one takes too long for a test, so its registrations are made from Python."""
    library = torch.library.Library("toy_ops", "DEF")

    def load(path):
        library.define("mul_add(Tensor a, Tensor b, float c=1.0) -> Tensor")
        library.define("bump_(Tensor(a!) a) -> ()")
        library.impl("mul_add", lambda a, b, c=1.0: a * b + c, "CompositeExplicitAutograd")

    monkeypatch.setattr(torch.ops, "load_library", load)
    (tmp_path / "toy.so").write_bytes(b"code")
    for _ in range(2):
        mul_add = tf.load_op_library(tmp_path / "toy.so").mul_add
    assert float(mul_add(2.0, 3.0)) == 7
    assert float(tf.function(lambda a: mul_add(a, a, 0.5))(tf.constant(2.0))) == 4.5
    assert "bump_" in caplog.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no file"),
        (b"", "Cannot load"),
        (b"not a library", "Cannot load"),
        (b"\x7fELF\0libtensorflow_framework.so.2\0", "built for TensorFlow"),
    ],
)
def test_a_library_that_cannot_load(tmp_path, content, words):
    if content is not None:
        (tmp_path / "ops.so").write_bytes(content)
    with pytest.raises(tf.errors.NotFoundError, match=words):
        tf.load_op_library(tmp_path / "ops.so")
