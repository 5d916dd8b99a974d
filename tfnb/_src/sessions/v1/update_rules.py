"""The optimizers of `tf.compat.v1.train`. Each is one formula."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfnb._src.library.math import cast, sqrt
from tfnb._src.sessions.v1.optimizer import Optimizer
from tfnb._src.values.variable import Variable

Step = tuple[Any, list[Any]]


class GradientDescentOptimizer(Optimizer):
    """Steps against the gradient."""

    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name)
        self._settings = {"rate": learning_rate}

    def _step(self, gradient: Any, slots: Sequence[Any], **settings: Any) -> Step:
        return gradient * settings["rate"], []


class MomentumOptimizer(Optimizer):
    """Steps against a decaying sum of the gradients so far."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._settings = {"rate": learning_rate, "momentum": momentum}
        self._first_values = {"momentum": 0}
        self._looks_ahead = use_nesterov

    def _step(self, gradient: Any, slots: Sequence[Any], **settings: Any) -> Step:
        velocity = slots[0] * settings["momentum"] + gradient
        direction = velocity * settings["momentum"] + gradient if self._looks_ahead else velocity
        return direction * settings["rate"], [velocity]


class AdagradOptimizer(Optimizer):
    """Divides each step by the root of the sum of all squared gradients so far."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        if initial_accumulator_value <= 0:
            raise ValueError("`initial_accumulator_value` must be positive.")
        super().__init__(use_locking, name)
        self._settings = {"rate": learning_rate}
        self._first_values = {"accumulator": initial_accumulator_value}

    def _step(self, gradient: Any, slots: Sequence[Any], **settings: Any) -> Step:
        total = slots[0] + gradient * gradient
        return gradient * settings["rate"] / sqrt(total), [total]


class RMSPropOptimizer(Optimizer):
    """Divides each step by the root of a moving average of the squared gradient."""

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        self._settings = {"rate": learning_rate, "decay": decay}
        self._settings |= {"momentum": momentum, "epsilon": epsilon}
        self._first_values = {"rms": 1, **({"mg": 0} if centered else {}), "momentum": 0}

    def _step(self, gradient: Any, slots: Sequence[Any], **settings: Any) -> Step:
        square, *means, velocity = slots
        square += (gradient * gradient - square) * (1 - settings["decay"])
        means = [mean + (gradient - mean) * (1 - settings["decay"]) for mean in means]
        variance = square - means[0] * means[0] if means else square
        step = gradient * settings["rate"] / sqrt(variance + settings["epsilon"])
        velocity = velocity * settings["momentum"] + step
        return velocity, [square, *means, velocity]


class AdamOptimizer(Optimizer):
    """Divides a moving average of the gradient by the root of one of its square."""

    _skips_other_rows = False  # their averages decay, and go on moving them

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        self._settings = {"rate": learning_rate, "beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        self._first_values = {"m": 0, "v": 0}

    def _betas(self) -> list[Any]:
        betas = self._settings["beta1"], self._settings["beta2"]
        return [beta() if callable(beta) else beta for beta in betas]

    def _make_own_variables(self) -> list[Any]:
        numbered = enumerate(self._betas(), 1)
        return [Variable(beta, False, name=f"beta{n}_power") for n, beta in numbered]

    def _prepare(self, own: Sequence[Any], **settings: Any) -> dict[str, Any]:
        # Both averages start at zero. Scaling the rate makes up for that.
        power1, power2 = (cast(power.read_value(), settings["rate"].dtype) for power in own)
        return {
            "rate": settings["rate"] * sqrt(1 - power2) / (1 - power1),
            "share1": 1 - settings["beta1"],
            "share2": 1 - settings["beta2"],
            "epsilon": settings["epsilon"],
        }

    def _step(self, gradient: Any, slots: Sequence[Any], **settings: Any) -> Step:
        mean, square = slots
        mean += (gradient - mean) * settings["share1"]
        square += (gradient * gradient - square) * settings["share2"]
        return mean * settings["rate"] / (sqrt(square) + settings["epsilon"]), [mean, square]

    def _finish(self, own: Sequence[Any]) -> list[Any]:
        pairs = zip(own, self._betas(), strict=True)
        return [power.assign(power * beta, read_value=False) for power, beta in pairs]
