"""Variables as TensorFlow 1 programs make, list, initialise and update them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import boolean_mask, stack
from tfnb._src.library.graphs import group
from tfnb._src.ops.indexed_slices import IndexedSlices
from tfnb._src.sessions.v1.building import get_collection
from tfnb._src.values import variable
from tfnb._src.values.graph_keys import GraphKeys
from tfnb._src.values.variable_creators import Interceptable


class _AnyVariable(Interceptable):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, variable.Variable)


class Variable(variable.Variable, metaclass=_AnyVariable):
    """Makes a tf.Variable, which in a plain graph joins the given `collections`.

    >>> with tf.Graph().as_default():
    ...     seen = tf.compat.v1.Variable(0, False, ["local_variables"], name="seen")
    ...     tf.compat.v1.local_variables(), tf.compat.v1.global_variables()
    ([<tf.Variable 'seen:0' shape=() dtype=int32>], [])
    """

    def __new__(
        cls,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        *,
        use_resource: bool | None = None,
        expected_shape: Any = None,
        **options: Any,
    ) -> Any:
        if not isinstance(collections, (list, tuple, set, type(None))):
            raise ValueError(f"`collections` must be a list of names, not {collections!r}.")
        arguments = initial_value, trainable, validate_shape, caching_device, name
        if collections is None:  # so that a strategy, or any other creator, is asked
            made = variable.Variable(*arguments, **options)
        else:
            made = object.__new__(variable.ResourceVariable)
            made._collections = collections
            variable.Variable.__init__(made, *arguments, **options)
        made.shape.assert_is_compatible_with(expected_shape)
        return made


def global_variables(scope: str | None = None) -> list[Any]:
    """The variables of the model and of its optimizer."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """The variables that are no part of the model, such as counters."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """The variables that an optimizer changes, unless it is told which."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Any]:
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Any], name: str = "init") -> Any:
    """A node that gives each of these variables its initial value."""
    return group([each.initializer for each in var_list], name=name)


def global_variables_initializer() -> Any:
    """A node that initialises the global variables that exist by now.

    >>> with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    ...     weights = tf.Variable([1.0, 2.0])
    ...     session.run(tf.compat.v1.global_variables_initializer())
    ...     session.run(weights)
    array([1., 2.], dtype=float32)
    """
    return variables_initializer(global_variables())


def local_variables_initializer() -> Any:
    """A node that initialises the local variables that exist by now."""
    return variables_initializer(local_variables())


def tables_initializer(name: str = "init_all_tables") -> Any:
    """A node that fills the lookup tables that exist by now."""
    return group(*get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)


def is_variable_initialized(variable: Any) -> Tensor:
    return variable.is_initialized()


def report_uninitialized_variables(
    var_list: Any = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """The names of the variables that have no value yet, among these or among all."""
    variables = global_variables() + local_variables() if var_list is None else list(var_list)
    with name_scope(name):
        if not variables or executing_eagerly():
            return convert_to_tensor([], dtypes.string)
        names = [each.name.removesuffix(":0") for each in variables]
        return boolean_mask(names, ~stack([each.is_initialized() for each in variables]))


def _method_of(ref: Any, name: str) -> Callable[..., Any]:
    if not hasattr(ref, name):
        raise AttributeError(f"Only a variable can be updated, and {ref!r:.80} is none.")
    return getattr(ref, name)


def assign(
    ref: Any,
    value: Any,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """The variable after it is given a value. In a plain graph, fetching this does the update.

    Whatever `validate_shape` says, only a variable with an open `shape` can change its shape.
    """
    return _method_of(ref, "assign")(value, name=name)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The variable after `value` is added to it."""
    return _method_of(ref, "assign_add")(value, name=name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The variable after `value` is subtracted from it."""
    return _method_of(ref, "assign_sub")(value, name=name)


def _scatter(method: str) -> Callable[..., Any]:
    def scatter(
        ref: Any, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
    ) -> Any:
        where = [indices, updates] if "_nd_" in method else [IndexedSlices(updates, indices)]
        return _method_of(ref, method)(*where, name=name)

    scatter.__name__ = scatter.__qualname__ = method
    scatter.__doc__ = f"The variable `ref` after its `{method}`."
    return scatter


scatter_update = _scatter("scatter_update")
scatter_add = _scatter("scatter_add")
scatter_sub = _scatter("scatter_sub")
scatter_mul = _scatter("scatter_mul")
scatter_div = _scatter("scatter_div")
scatter_min = _scatter("scatter_min")
scatter_max = _scatter("scatter_max")
scatter_nd_update = _scatter("scatter_nd_update")
scatter_nd_add = _scatter("scatter_nd_add")
scatter_nd_sub = _scatter("scatter_nd_sub")
