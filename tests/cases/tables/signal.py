from tests.cases.table import Table, floats

table = Table()


def add(ops, source, **inputs):
    table.add(ops, source.replace("s.", "tf.signal."), tolerance=5, **inputs)


for suffix, sizes in (("", [5]), ("2d", [2, 3]), ("3d", [2, 1, 4])):
    name, z = suffix.upper(), floats(*sizes, dtype="complex64")
    add(f"FFT{name} IFFT{name}", f"[s.fft{suffix}(z), s.ifft{suffix}(z)]", z=z)
    add(f"RFFT{name}", f"s.rfft{suffix}(x)", x=floats(*sizes))
    add(f"IRFFT{name}", f"s.irfft{suffix}(z)", z=z)
add("", "[s.rfft(tf.stop_gradient(x), [3]), s.rfft(x, [8])]", x=floats(2, 5), smooth=False)
add("", "[s.irfft(z, [5]), s.irfft(z, [8])]", z=floats(3, dtype="complex64"))
add("", "s.rfft(x)", x=[1, 2])
add("", "s.fft2d(z)", z=floats(3, dtype="complex64"))
add("", "[s.fftshift(x), s.ifftshift(x, 1)]", x=floats(2, 3))
for kind in (1, 2, 3, 4):
    add(
        "",
        f"[s.dct(x, {kind}), s.idct(x, {kind}, norm={'ortho' if kind > 1 else None!r})]",
        x=floats(4),
        any_rank=False,
    )
add("", "[s.hann_window(5), s.hamming_window(4), s.hann_window(4, False), s.hann_window(1)]")
add("", "[s.kaiser_window(4), s.kaiser_bessel_derived_window(6), s.vorbis_window(4)]")
add("", "[s.frame(x, 3, 2, axis=0), s.frame(x, 3, 2, True, 9.0, 0)]", x=floats(4, 2))
add("", "s.overlap_and_add(x, 2)", x=floats(2, 2, 3))
add(
    "",
    "y = s.stft(x, 4, 2)\n[y, s.inverse_stft(y, 4, 2, window_fn=s.inverse_stft_window_fn(2))]",
    x=floats(8),
)
add("", "y = s.mdct(x, 4)\n[y, s.inverse_mdct(y)]", x=floats(8), any_rank=False)
add(
    "",
    "s.mfccs_from_log_mel_spectrograms(x @ s.linear_to_mel_weight_matrix(3, 6))",
    x=floats(1, 6),
    smooth=False,
    any_rank=False,
)
