"""tf.signal."""

from typing import Any

from tools.fuzz.calls import Code, call
from tools.fuzz.drawing import COMPLEX, INDEX, WIDE, Draw
from tools.fuzz.table import Table

table = Table()


def add(functions: str, arguments: Any) -> None:
    table.add(functions, arguments, "tf.signal.", tolerance=3)


def signals(d: Draw, kinds: Any = WIDE, least: int = 0) -> Any:
    return d.tensor(kinds, [*d.shape(0, 2), d.int(least, 13)], "finite")


def transform(kinds: Any, rank: int, takes_length: bool) -> Any:
    def arguments(d: Draw) -> Any:
        x = d.tensor(kinds, d.shape(rank), "finite")
        return call(x, *[d.pick(None, [d.int(1, 6) for _ in range(rank)])] * takes_length)

    return arguments


def over_axes(kinds: Any) -> Any:
    def arguments(d: Draw) -> Any:
        x = d.tensor(kinds, d.shape(1, 3, empty=False), "finite")
        axes = list(range(-d.int(1, x.ndim), 0))
        return call(
            x, d.pick(None, [d.int(2, 5) for _ in axes]), axes, d.pick(None, "ortho", "forward")
        )

    return arguments


for rank, suffix in enumerate(["", "2d", "3d"], 1):
    add(f"fft{suffix} ifft{suffix}", transform(COMPLEX, rank, takes_length=False))
    add(f"rfft{suffix}", transform(WIDE, rank, takes_length=True))
    add(f"irfft{suffix}", transform(COMPLEX, rank, takes_length=True))
add("fftnd ifftnd irfftnd", over_axes(COMPLEX))
add("rfftnd", over_axes(WIDE))
add(
    "fftshift ifftshift",
    lambda d: call(x := d.tensor(WIDE + INDEX, d.shape(1)), d.pick(None, d.axis(x), [0])),
)
add(
    "dct idct",
    lambda d: call(
        signals(d, least=1), d.int(1, 4), d.pick(None, None, 3, 8), norm=d.pick(None, "ortho")
    ),
)

add("hann_window hamming_window", lambda d: call(d.int(0, 40), d.flag(), d.tf_dtype(WIDE)))
add(
    "kaiser_window kaiser_bessel_derived_window",
    lambda d: call(d.int(1, 40), d.pick(0.5, 4.0, 12.0), d.tf_dtype(WIDE)),
)
add("vorbis_window", lambda d: call(d.int(0, 150), d.tf_dtype(WIDE)))
add(
    "tf.signal.inverse_stft_window_fn({})(12, tf.float32)",
    lambda d: call(
        d.int(1, 11), Code(d.pick("tf.signal.hamming_window", "tf.signal.vorbis_window"))
    ),
)
add(
    "frame",
    lambda d: call(
        x := signals(d, WIDE + INDEX), d.int(1, 5), d.int(1, 4), d.flag(), d.int(0, 1), d.axis(x)
    ),
)
add(
    "overlap_and_add",
    lambda d: call(d.tensor(WIDE + INDEX, d.shape(2, 4, empty=False)), d.int(1, 5)),
)


def window(d: Draw) -> dict[str, Any]:
    return d.pick({}, {"window_fn": None})


add(
    "stft",
    lambda d: call(
        signals(d), d.int(1, 6), d.int(1, 4), d.pick(None, 4, 7), pad_end=d.flag(), **window(d)
    ),
)
add(
    "inverse_stft",
    lambda d: call(
        d.tensor(COMPLEX, d.shape(2, 3, empty=False)),
        d.int(1, 6),
        d.int(1, 4),
        d.pick(None, 4, 7),
        **window(d),
    ),
)
add(
    "mdct",
    lambda d: call(
        signals(d), d.pick(4, 8, 4, 8, 6), pad_end=d.flag(), norm=d.pick(None, "ortho"), **window(d)
    ),
)
add(
    "inverse_mdct",
    lambda d: call(
        d.tensor(WIDE, [*d.shape(1, 2, empty=False), d.pick(2, 4, 6)], "finite"),
        norm=d.pick(None, "ortho"),
        **window(d),
    ),
)
add("mfccs_from_log_mel_spectrograms", lambda d: call(signals(d)))
add(
    "linear_to_mel_weight_matrix",
    lambda d: call(
        d.int(0, 9),
        d.int(1, 20),
        d.pick(8000, 16000.0),
        d.pick(0.0, 125.0),
        d.pick(3800.0, 7600.0),
        d.tf_dtype(WIDE),
    ),
)

# docs/differences.md gives the reason for each of these.
table.excuse("(rfft|inverse_stft).*np.zeros", "values: (a result|numbers|NaN)")
table.excuse(r"rfft\w*\(x0, \[[\d, ]*\b1\b", "gradients: (numbers|shape)")
table.excuse("dct.*int32", r"values: \w+Error, not TypeError")
table.excuse("overlap_and_add.*bool", "values: InvalidArgumentError, not a result")
table.excuse("inverse_stft", "gradients: (numbers|shape)")
table.excuse("irfft", "gradients: shape")
table.excuse("stft|mdct", r"values: a result, not InvalidArgumentError: \[array\(\[\]")
