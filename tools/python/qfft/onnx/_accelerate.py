"""A model whose qfft subgraphs are custom ops of ONNX Runtime."""

import hashlib
import math
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx

from qfft._files import protect_inputs, write_files
from qfft._ir import Unsupported
from qfft.onnx._graph import Graph, Node
from qfft.onnx._library import build_library, find_headers
from qfft.onnx._load import Source, find_files
from qfft.onnx._protos import inner_nodes
from qfft.onnx._regions import Region, Report, find_regions
from qfft.onnx._rewrite import replace_regions
from qfft.onnx._rules import KERNELS
from qfft.onnx._samples import Samples, read_samples
from qfft.onnx._selection import Check, Selector
from qfft.onnx._singular import find_fragile
from qfft.onnx._translate import StaticLengths, find_refusals


@dataclass
class Accelerated:
    model: Path
    library: Path
    """For `SessionOptions.register_custom_ops_library`."""
    report: Report
    check: Check | None = None
    """None without samples."""

    def describe(self, *, verbose: bool = False) -> str:
        lines = [self.report.describe(verbose=verbose)]
        if not self.report.regions:
            lines.append("replaced nothing, so the model runs as it did")
        if self.check:
            lines.append(self.check.describe())
        else:
            lines.append("nothing was checked: give samples to compare the outputs and the speed")
        return "\n".join([*lines, f"wrote {self.model} and {self.library}"])


def output_paths(folder: str | os.PathLike[str]) -> tuple[Path, Path]:
    return Path(folder, "model.onnx"), Path(folder, "libqfft_ops.so")


def accelerate(
    model: Source,
    folder: str | os.PathLike[str],
    *,
    constants: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
    ort_include: str | os.PathLike[str] | None = None,
    cpu: str | None = None,
    threads: int = 1,
    samples: Samples | None = None,
    tolerance: float = 1e-3,
    leave: Iterable[str] = (),
    take_fragile: bool = False,
) -> Accelerated:
    """Writes the model and its library into `folder`.

    Each of `samples` holds arrays by input name, or is the array for a model's only input. A region
    stays if it makes the model slower on them, or gives an output a relative L2 error over
    `tolerance`. `leave` names nodes and op types that stay. So do the nodes whose rounding could
    make a later op give NaN or infinity, unless `take_fragile`.

    Raises `Unsupported` if the model has nothing that qfft can take.
    """
    paths = output_paths(folder)
    if threads < 1:
        raise ValueError(f"threads must be at least 1, but is {threads}")
    if not 0 <= tolerance < math.inf:
        raise ValueError(f"the tolerance must be finite and at least 0, but is {tolerance}")
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise NotADirectoryError(f"cannot write into '{folder}': it is not a folder")
    graph = Graph(model, constants or {}, sizes or {})
    protect_inputs(find_files(model), paths)
    feeds = [] if samples is None else read_samples(graph, samples, constants or {})

    spared = {} if take_fragile else find_fragile(graph)
    spared |= _find_named(graph, [leave] if isinstance(leave, str) else leave)
    report = _choose_regions(graph, spared)
    headers = find_headers(ort_include)
    domain = _name_domain(report.regions)
    selector = Selector(graph, feeds, domain, tolerance, threads) if feeds else None
    library = build_library(report.regions, domain, headers, cpu, threads)

    check = None
    if selector:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Path(scratch, paths[1].name)
            trial.write_bytes(library)
            check = selector.select(report.regions, trial)
        if selector.reasons:
            report = report.without(selector.reasons)
            domain = _name_domain(report.regions)
            library = build_library(report.regions, domain, headers, cpu, threads)

    result = replace_regions(graph, report.regions, domain)
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_files({paths[0]: result.SerializeToString(), paths[1]: library})
    return Accelerated(*paths, report, check)


def _name_domain(regions: list[Region]) -> str:
    """With a domain of its own, a model cannot run with another's library."""
    text = "".join(region.text for region in regions)
    return "qfft." + hashlib.sha256(text.encode()).hexdigest()[:16]


def _choose_regions(graph: Graph, spared: dict[int, str]) -> Report:
    """`spared` says why nodes stay even if qfft can take them."""
    nodes, refusals = find_refusals(graph, StaticLengths)
    spared = {n.number: spared[n.number] for n in nodes if n.number in spared}
    has_choice = any(graph.nodes[n].op in KERNELS and n not in refusals for n in spared)
    refusals = spared | refusals
    refusals = _find_integer_ops(graph, nodes, refusals) | refusals
    report = find_regions(graph, nodes, refusals, StaticLengths, "kernel")
    if not report.regions and not has_choice:
        raise Unsupported(f"the model has nothing for qfft to replace\n{report.describe()}")
    return report


def _find_named(graph: Graph, names: Iterable[str]) -> dict[int, str]:
    """The nodes that have one of `names` as their name, their op or their label in the report."""
    wanted, found, reasons = dict.fromkeys(names), set(), {}
    for node in graph.nodes:
        labels = {node.proto.name, node.op, node.proto.op_type, f"#{node.number}", str(node)} - {""}
        if not labels.isdisjoint(wanted):
            reasons[node.number] = "it was named to be left"
        # These stay in any case.
        found |= labels | {inner.name for inner in inner_nodes(node.proto) if inner.name}
    for name in wanted:
        if name not in found and not onnx.defs.has(name):
            raise ValueError(f"cannot leave {name!r}: it is no op type, and no node has that name")
    return reasons


def _find_integer_ops(graph: Graph, nodes: list[Node], refusals: dict[int, str]) -> dict[int, str]:
    """The quantizers that ONNX Runtime fuses with a node that stays, which must stay too."""

    def producer(name: str, op: str) -> Node | None:
        node = graph.producers.get(name)
        return node if node and node.op == op else None

    fused: dict[int, Node] = {}
    in_integers = set()
    for node in nodes:
        source = graph.producers.get(node.reads[0]) if node.op == "QuantizeLinear" else None
        if source and source.number in in_integers:
            fused[node.number] = source
        if node.number not in refusals:
            continue
        sources = [
            producer(name, "DequantizeLinear") for name in node.reads if not graph.is_constant(name)
        ]
        if sources and all(sources[:2]):
            in_integers.add(node.number)
        for source in filter(None, sources):
            if node.number in in_integers or graph.is_constant(source.reads[0]):
                fused[source.number] = node
    return {number: f"ONNX Runtime may fuse it with {node}" for number, node in fused.items()}
