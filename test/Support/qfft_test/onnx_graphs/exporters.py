"""Writes a graph with the quirks that real models have."""

import random

from onnx import helper

from .graph import code_of, write_plainly


def write_as_exporters_do(graph, seed):
    """With functions, nodes out of order, and declared shapes that hold for one run or none."""
    rng = random.Random(seed)
    model = write_plainly(graph, graph.steps, graph.constants, graph.outputs)
    model.opset_import.append(helper.make_opsetid("local", 1))
    for node in model.graph.node:
        if rng.random() < 0.1 and all(node.input):
            model.functions.append(_outline(node, f"f{len(model.functions)}", graph.opset, rng))
    if rng.random() < 0.3:
        nodes = rng.sample(list(model.graph.node), len(model.graph.node))
        del model.graph.node[:]
        model.graph.node.extend(nodes)
    if rng.random() < 0.3:
        for name, x in graph.evaluate(graph.make_inputs(0)).items():
            if name[0] == "v" and name not in (*graph.inputs, *graph.outputs):
                shape = [rng.choice([size] * 4 + [size + 1, "n0"]) for size in x.shape]
                info = helper.make_tensor_value_info(name, code_of(x.dtype), shape)
                model.graph.value_info.append(info)
    return model


def _outline(node, name, opset, rng):
    """Makes `node` the call of a function, whose attributes are given or are defaults."""
    inputs, outputs = [f"x{i}" for i in range(len(node.input))], list(node.output)
    inner = helper.make_node(node.op_type, inputs, outputs)
    inner.attribute.extend(helper.make_attribute_ref(a.name, a.type) for a in node.attribute)
    for reference in inner.attribute:
        reference.ref_attr_name = reference.name
    function = helper.make_function(
        "local", name, inputs, outputs, [inner], [helper.make_opsetid("", opset)]
    )
    if rng.random() < 0.5:
        function.attribute.extend(attribute.name for attribute in node.attribute)
    else:
        function.attribute_proto.extend(node.attribute)
        node.ClearField("attribute")
    node.domain, node.op_type = "local", name
    return function
