"""The MLIR of a whole exported program."""

from typing import Any

import torch
from torch._guards import detect_fake_mode
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.export.graph_signature import InputKind, OutputKind

from qfft._ir import Unsupported
from qfft._ir.builder import check, require_identifier
from qfft.torch._builder import TorchBuilder, label_of
from qfft.torch._lengths import Substitutes, keep_lengths_dynamic
from qfft.torch._tracer import Tracer, example_of, tensors_in


@keep_lengths_dynamic()
def export(program: Any, *args: Any, name: str = "main", **kwargs: Any) -> str:
    """The MLIR of an `ExportedProgram`, or of a module with the arguments of `torch.export.export`.

    The function takes the program's tensor inputs, in order, and holds its parameters as constants.
    Raises `Unsupported`, with the node's name, if qfft cannot take all of it.
    """
    require_identifier(name)
    if not isinstance(program, torch.export.ExportedProgram):
        with Substitutes():
            program = torch.export.export(program, *args, **kwargs)
    # This only replaces the ops that work in place.
    program = program.run_decompositions({})
    if any(spec.kind != OutputKind.USER_OUTPUT for spec in program.graph_signature.output_specs):
        raise Unsupported("the program changes an input or a buffer")

    nodes = list(program.graph.nodes)
    sizes = _describe_sizes(nodes)
    builder = TorchBuilder("keep")
    tracer = Tracer(builder, detect_fake_mode([example_of(n) for n in nodes]) or FakeTensorMode())
    specs = iter(program.graph_signature.input_specs)
    stored = {**program.state_dict, **program.constants}
    for node in nodes[:-1]:
        fake = example_of(node)
        spec = next(specs) if node.op == "placeholder" else None
        try:
            if not tensors_in(fake):
                continue
            if spec and spec.kind == InputKind.USER_INPUT:
                tracer.add_argument(fake, list(range(fake.ndim)))
            elif spec and node.users:
                tracer.add_constant(fake, stored[spec.target])
            elif not spec:
                tracer.trace(node)
            if builder.symbols:
                raise Unsupported(f"no input has the size {next(iter(builder.symbols))}")
        except Unsupported as reason:
            raise Unsupported(f"cannot take {node.name} ({node.target}): {reason}") from None

    if sizes != _describe_sizes(nodes):
        raise Unsupported("an op would fix a dynamic size; export with that size static")
    results = nodes[-1].args[0]
    if not all(
        isinstance(n, torch.fx.Node) and isinstance(example_of(n), torch.Tensor) for n in results
    ):
        raise Unsupported("a result is not a tensor")
    return check(builder.function(name, [tracer.tensor_of(node) for node in results])).print()


def _describe_sizes(nodes: list[torch.fx.Node]) -> list[object]:
    inputs = tensors_in([example_of(node) for node in nodes if node.op == "placeholder"])
    return [label_of(size) for fake in inputs for size in fake.shape]
