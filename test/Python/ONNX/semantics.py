# RUN: %unittest
"""A model means what its opset says, however it is written and whatever it declares."""

import contextlib
import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import qfft.onnx
from onnx import TensorProto, helper
from qfft_test.onnx_models import make_model, open_session, run_command


def run(model, *inputs):
    return qfft.compile(qfft.onnx.import_model(model, whole=True).text)(*inputs)


class Case(unittest.TestCase):
    def check(self, model, x, expected):
        """ONNX Runtime is asked too, so that `expected` is not our own reading."""
        x, expected = np.array(x, "f"), np.array(expected, "f")
        np.testing.assert_array_equal(run(model, x), expected, strict=True)
        [theirs] = open_session(model, optimizes=False).run(None, {"x": x})
        np.testing.assert_array_equal(theirs, expected, strict=True)


class Functions(Case):
    def test_attributes_have_their_defaults(self):
        text = """
            <ir_version: 10, opset_import: ["": 18, "local": 1]>
            graph (float[1] x) => (float[] y) {{ y = {} (x) }}
            <domain: "local", opset_import: ["": 18]>
            Leak <slope: float = 0.5> (x) => (y) {{ y = LeakyRelu<alpha: float = @slope>(x) }}
            <domain: "local", opset_import: ["": 18, "local": 1]>
            Outer <steep> (x) => (y) {{ y = local.Leak<slope: float = @steep>(x) }}"""
        for call, expected in [
            ("local.Leak", -0.5),
            ("local.Leak<slope = 0.25>", -0.25),
            ("local.Outer<steep = 2.0>", -2),
        ]:
            self.check(onnx.parser.parse_model(text.format(call)), [-1], [expected])


class Broadcasts(Case):
    def test_a_slope_may_be_larger_than_its_input(self):
        body = "z = PRelu(x, slopes)\n n = Size(z)\n k = Cast<to = 1>(n)\n y = Mul(k, z)"
        model = make_model("(float[1] x) => (float[] y)", body, slopes=np.float32([1, 2, 3]))
        self.check(model, [-1], [-3, -6, -9])


class Constants(Case):
    def fold(self, opset, expression, expected, **constants):
        body = f"k = {expression}\n y = Mul(x, k)"
        self.check(make_model("(float x) => (float[] y)", body, opset, **constants), 1, expected)

    def test_each_opset_folds_by_its_own_rules(self):
        c = np.float32([1, 2, 3]).reshape(3, 1, 1)
        self.fold(11, "Squeeze<axes = [2]>(c)", [[1], [2], [3]], c=c)
        self.fold(13, "Squeeze(c, two)", [[1], [2], [3]], c=c, two=[2])
        self.fold(11, "Unsqueeze<axes = [0]>(c)", [c], c=c)
        self.fold(9, "Slice<starts = [1], ends = [9]>(c)", c[1:], c=c)
        self.fold(10, "Pad<pads = [1, 0], value = 7.0>(c)", [7, 1, 2, 3], c=c.ravel())

    def test_integers_divide_towards_zero(self):
        body = "q = Div(a, b)\n k = Cast<to = 1>(q)\n y = Mul(x, k)"
        self.check(make_model("(float x) => (float[] y)", body, a=[-7, 7], b=[2, 2]), 1, [-3, 3])

    def test_a_constant_of_a_type_that_its_opset_lacks(self):
        body = "c = Constant<value = uint8[1] {7}>()\n k = Cast<to = 1>(c)\n y = Mul(x, k)"
        self.check(make_model("(float x) => (float[] y)", body, 7), 1, [7])

    def test_bf16_in_either_encoding(self):
        bits = [0x3FC0, 0xC020]
        for field in {"int32_data": bits}, {"raw_data": np.array(bits, "<u2").tobytes()}:
            model = make_model("(float x) => (float[] y)", "k = Cast<to = 1>(c)\n y = Mul(x, k)")
            model.graph.initializer.append(
                TensorProto(name="c", data_type=TensorProto.BFLOAT16, dims=[2], **field)
            )
            self.check(model, 1, [1.5, -2.5])
            model.graph.input.append(helper.make_tensor_value_info("h", TensorProto.BFLOAT16, [2]))
            del model.graph.node[:]
            model.graph.node.append(helper.make_node("Mul", ["h", "c"], ["y"]))
            model.graph.output[0].type.tensor_type.elem_type = TensorProto.BFLOAT16
            self.assertEqual(run(model, 1.0, np.uint16([0x3F80] * 2)).tolist(), bits)


class Shapes(Case):
    def test_a_declared_shape_is_no_proof(self):
        body = "r = Reshape(x, s)\n n = Shape(r)\n k = Cast<to = 1>(n)\n y = Mul(x, k)"
        model = make_model("(float[5] x, int64[1] s) => (float[] y)", body)
        model.graph.value_info.append(helper.make_tensor_value_info("r", TensorProto.FLOAT, [2]))
        with self.assertRaisesRegex(qfft.onnx.Unsupported, "'s' is not constant"):
            qfft.onnx.import_model(model, whole=True)
        text = qfft.onnx.import_model(model, constants={"s": [5]}, whole=True).text
        self.assertEqual(qfft.compile(text)(np.ones(5, "f")).tolist(), [5] * 5)

    def test_an_output_shape_on_a_dynamic_size(self):
        body = "y = ConvTranspose<strides = [2], output_shape = [6]>(x, w)"
        model = make_model("(float[1, 1, H] x) => (float[] y)", body, w=np.ones((1, 1, 3), "f"))
        self.check(model, [[[1, 2, 3]]], [[[1, 3, 2, 5, 3, 3]]])
        self.check(model, [[[1, 2, 3, 4]]], [[[3, 2, 5, 3, 7, 4]]])


class Ops(Case):
    def test_a_missing_bound_of_clip_is_the_largest_float(self):
        largest = np.finfo("f").max
        for opset in 7, 11, 13:
            model = make_model("(float[2] x) => (float[] y)", "y = Clip(x)", opset)
            self.check(model, [np.inf, -np.inf], [largest, -largest])

    def test_a_backward_slice_to_the_largest_integer(self):
        for end in 2**63 - 1, 2**31 - 1, -(2**63):
            constants = {"back": [-1], "end": [end], "axis": [0]}
            body = "y = Slice(x, back, end, axis, back)"
            model = make_model("(float[N] x) => (float[] y)", body, **constants)
            self.check(model, [1, 2, 3], [3, 2, 1])

    def test_a_half_power_is_not_a_square_root(self):
        model = make_model("(float[2] x) => (float[] y)", "y = Pow(x, h)", h=np.float32(0.5))
        self.assertEqual(run(model, np.float32([-np.inf, 4])).tolist(), [np.inf, 2])

    def test_an_inverse_of_too_many_or_too_few_bins_is_left(self):
        body = "y = DFT<inverse = 1, onesided = 1>(x, n)"
        for length in 3, 10:
            model = make_model("(float[1, 5, 2] x) => (float[] y)", body, 20, n=np.int64(length))
            with self.assertRaisesRegex(qfft.onnx.Unsupported, f"5 bins for {length} samples"):
                qfft.onnx.import_model(model, whole=True)

    def test_a_flattening_into_two_dynamic_sizes(self):
        body = "n = Neg(x)\n y = Flatten<axis = 2>(n)"
        x = np.arange(120).reshape(2, 3, 4, 5)
        self.check(make_model("(float[2, A, B, 5] x) => (float[] y)", body), x, -x.reshape(6, 20))


def doubling():
    body = "y = Mul(a, k)\n a = Neg(x)"
    return make_model("(float[300] x) => (float[] y)", body, k=np.full(300, -2, "f"))


class Spellings(Case):
    def test_nodes_out_of_order_without_a_name_or_a_result_type(self):
        model = doubling()
        model.graph.ClearField("name")
        model.graph.output[0].ClearField("type")
        self.check(model, np.ones(300), np.full(300, 2))

    def test_an_op_before_its_opset(self):
        body = "n = LayerNormalization(x, g)\n y = ConvTranspose(n, w)"
        constants = {"g": np.ones(4, "f"), "w": np.ones((1, 1, 1), "f")}
        model = make_model("(float[1, 1, 4] x) => (float[] y)", body, 13, **constants)
        open_session(model)
        [region] = qfft.onnx.import_model(model).report.regions
        self.assertEqual((region.inputs, region.outputs), (["n"], ["y"]))


class ExternalData(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        for folder in "blobs", "snapshot", "other":
            Path(folder).mkdir()
        onnx.save(doubling(), "blobs/1", "protobuf", save_as_external_data=True, location="data")
        Path("snapshot/model.onnx").symlink_to("../blobs/1")

    def link_data(self, name):
        os.rename("blobs/data", name)
        Path("snapshot/data").symlink_to(f"../{name}")

    def test_behind_links_as_in_a_download_cache(self):
        self.link_data("blobs/2")
        self.assertEqual(run("snapshot/model.onnx", np.ones(300, "f")).tolist(), [2] * 300)

    def test_outside_the_real_folder(self):
        self.link_data("other/2")
        with self.assertRaisesRegex(ValueError, "'data', is outside the model's folder"):
            qfft.onnx.import_model("snapshot/model.onnx")

    def test_over_2_gb(self):
        model = onnx.load("blobs/1", "protobuf", load_external_data=False)
        [tensor] = model.graph.initializer
        tensor.dims[0] = 2**29
        del tensor.external_data[1:]
        Path("blobs/large.onnx").write_bytes(model.SerializeToString())
        os.truncate("blobs/data", 2**31)
        self.assertEqual(
            run_command("import", "blobs/large.onnx"),
            (1, "error: 'blobs/large.onnx' is larger than the limit of 2 GB\n"),
        )


unittest.main()
