"""The contents of a SavedModel as a MetaGraphDef."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from tfnb._src.base import protos
from tfnb._src.core.tensor import EagerTensor
from tfnb._src.filesystem import paths
from tfnb._src.formats.saved_model import gradients, handles, loops, structures
from tfnb._src.formats.saved_model.contents import Contents, can_describe
from tfnb._src.formats.saved_model.objects import BY_DICT
from tfnb._src.formats.saved_model.options import SaveOptions
from tfnb._src.formats.saved_model.session_graph import SessionGraph
from tfnb._src.formats.saved_model.signatures import SignatureMap
from tfnb._src.graphdef import tensors
from tfnb._src.graphdef.names import Namespace
from tfnb._src.tracing.concrete_function import ConcreteFunction
from tfnb._src.tracing.function import Function
from tfnb._src.values.resources import Asset, TrackableResource
from tfnb._src.values.trackable import DictWrapper, ListWrapper, TupleView
from tfnb._src.values.variable import Variable

SERVING = "serve"
IDENTIFIERS = {
    DictWrapper: "trackable_dict_wrapper",
    ListWrapper: "trackable_list_wrapper",
    SignatureMap: "signature_map",
    TupleView: "trackable_tuple_wrapper",
}
_RELEASE = "2.21.0"  # of TensorFlow, whose format this is


class Description:
    """`message` is the MetaGraphDef, and `assets` has the name of each file's copy, by its path."""

    def __init__(self, contents: Contents, saved: Mapping[str, Any], options: SaveOptions) -> None:
        tags = [SERVING, *(options.extra_tags or ())]
        info = {"tags": tags, "tensorflow_version": _RELEASE, "tensorflow_git_version": "tfnb"}
        self.message = protos.MetaGraphDef(meta_info_def=info)
        self.assets: dict[str, str] = {}
        self._asset_names = Namespace()
        self._contents, self._objects = contents, self.message.object_graph_def
        self._session = SessionGraph(contents, self.message)
        self._session.build(None if options.experimental_skip_saver else saved)

        traces = contents.concrete_functions()
        functions = [concrete._function for concrete in traces]
        custom = gradients.gradients_in(functions if options.experimental_custom_gradients else ())
        captured = [x for each in traces for x in each.captured_inputs]
        captured += [x for each in custom.values() for x in each.captured if type(x) is EagerTensor]
        users = {x._serial: each.graph.name for each in traces for x in each.captured_inputs}
        for x in captured:
            self._session.tensor_of(contents.owner_of(x, users.get(x._serial, "a custom gradient")))
        self._written = self._session.write([*functions, *(g.function for g in custom.values())])

        for concrete in traces:
            self._add_trace(concrete)
        self._add_gradients(custom)
        for number, member in enumerate(contents.graph.objects):
            node = self._objects.nodes.add(**self._kind_of(number, member))
            contents.graph.write_edges(number, node)
            if number in contents.state_functions:
                functions_of_state = node.saveable_objects[BY_DICT]
                save, restore = contents.state_functions[number]
                functions_of_state.save_function, functions_of_state.restore_function = (
                    save,
                    restore,
                )
        for alias, function in (options.function_aliases or {}).items():
            self._add_alias(alias, function)
        loops.add_counters(self._session.graph_def.library)
        self.message.graph_def.CopyFrom(self._session.graph_def)

    def _name_of(self, concrete: ConcreteFunction) -> str:
        return self._written[concrete._function].message.signature.name

    def _add_signature(self, name: str, arguments: Any, results: Any, bound: list[int]) -> None:
        saved = self._objects.concrete_functions[name]
        saved.bound_inputs.extend(bound)
        saved.canonicalized_input_signature.CopyFrom(structures.encode(arguments))
        saved.output_signature.CopyFrom(structures.encode(results))

    def _add_trace(self, concrete: ConcreteFunction) -> None:
        name, objects = concrete.graph.name, self._contents.graph.objects
        if not can_describe(concrete):
            raise ValueError(
                f"Cannot save {name}{concrete.function_type}: a SavedModel can describe only "
                "tensors, numbers, strings, None and nests of those."
            )
        bound = [self._contents.owner_of(x, name) for x in concrete.captured_inputs]
        described = concrete.structured_input_signature, concrete.structured_outputs
        arguments, results = map(structures.specs_of, described)
        self._add_signature(self._name_of(concrete), arguments, results, bound)
        owners = enumerate((objects[number] for number in bound), len(concrete.graph.parameters))
        variables = {position: x for position, x in owners if isinstance(x, Variable)}
        handles.describe_variables(concrete._function, variables, self._written)

    def _add_gradients(self, custom: Mapping[Any, gradients.Gradient]) -> None:
        contents, library = self._contents, self._session.graph_def.library
        for forward in self._written.values():
            for node in [node for node in forward.nodes if node in custom]:
                gradient = custom.pop(node)  # type: ignore[attr-defined]
                name = self._written[gradient.function].message.signature.name
                bound = [
                    contents.graph.add(x, "")
                    if isinstance(x, gradients.Captured)
                    else contents.owner_of(x, "a custom gradient")
                    for x in gradient.write(library, forward, name)
                ]
                self._add_signature(name, (gradient.specs, {}), gradient.results, bound)

    def _add_alias(self, alias: str, function: Any) -> None:
        for each in function if isinstance(function, (list, tuple)) else [function]:
            for concrete in each._traces.values() if hasattr(each, "_traces") else [each]:
                if concrete._function in self._written:
                    self.message.meta_info_def.function_aliases[self._name_of(concrete)] = alias

    def _kind_of(self, number: int, member: Any) -> dict[str, Any]:
        """The field that says what an object is."""
        traces, children = self._contents.traces, self._contents.graph.children[number]
        if isinstance(member, Variable):
            return {"variable": _variable(member)}
        if isinstance(member, EagerTensor):
            return {"constant": {"operation": self._session.tensor_of(number).op.name}}
        if isinstance(member, gradients.Captured):
            return {"captured_tensor": {"name": member.name, "concrete_function": member.function}}
        if isinstance(member, Asset):
            return {"asset": {"asset_file_def_index": self._add_asset(number, member)}}
        if isinstance(member, Function):
            spec = structures.encode_signature(member._parameters.signature, member.input_signature)
            names = list(map(self._name_of, traces[number]))
            return {"function": {"concrete_functions": names, "function_spec": spec}}
        if isinstance(member, ConcreteFunction):
            return {"bare_concrete_function": self._bare(member)}
        if isinstance(member, TrackableResource):
            creator = traces[children["_create_resource"]][0]
            handles.name_resources(self._written[creator._function], number)
            return {"resource": {"device": member._resource_device}}
        identifier = IDENTIFIERS.get(type(member), "_generic_user_object")
        return {
            "user_object": {"identifier": identifier, "version": {"producer": 1, "min_consumer": 1}}
        }

    def _bare(self, concrete: ConcreteFunction) -> dict[str, Any]:
        kinds = zip(concrete.function_type.names, concrete.function_type.kinds, strict=True)
        signature = inspect.Signature([inspect.Parameter(*each) for each in kinds])
        keywords = [x.op.name for x in concrete.graph.parameters]
        return {
            "concrete_function_name": self._name_of(concrete),
            "argument_keywords": keywords,
            "allowed_positional_arguments": len(keywords),
            "function_spec": structures.encode_signature(signature),
        }

    def _add_asset(self, number: int, asset: Asset) -> int:
        source = paths.as_text(asset.asset_path)
        if source not in self.assets:
            self.assets[source] = self._asset_names.claim(paths.basename(source))
        fed = {"name": self._session.asset_inputs[number]}
        self.message.asset_file_def.add(filename=self.assets[source], tensor_info=fed)
        return len(self.message.asset_file_def) - 1


def _variable(variable: Variable) -> dict[str, Any]:
    return {
        "name": variable.name.removesuffix(":0"),
        "dtype": variable.dtype.as_datatype_enum,
        "shape": tensors.shape_proto(variable.shape),
        "trainable": variable.trainable,
        "synchronization": variable.synchronization.value,
        "aggregation": variable.aggregation.value,
    }
