# REQUIRES: ort-headers
# RUN: %unittest
"""How `qfft-onnx` treats files, and what it prints."""

import contextlib
import os
import resource
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import qfft
from qfft_test.onnx_models import make_model, open_session, run_command


def layer():
    weights = np.ones((1, 64, 64), "f")
    return make_model("(float[1, 1, 2] x) => (float[] y)", "y = ConvTranspose(x, w)", w=weights)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


class Case(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))


class Files(Case):
    def refuses(self, message, *arguments):
        before = snapshot()
        status, output = run_command(*arguments)
        self.assertIn(message, output)
        self.assertEqual((status, snapshot()), (1, before))

    def test_no_output_replaces_an_input(self):
        Path("in").mkdir()
        onnx.save(layer(), "in/a.onnx", save_as_external_data=True, location="libqfft_ops.so")
        np.save("x.npy", np.ones((1, 1, 2), "f"))
        for folder, source in ("soft", "../in/a.onnx"), ("sample", "../x.npy"):
            Path(folder).mkdir()
            Path(folder, "model.onnx").symlink_to(source)
        os.link("x.npy", "hard")
        for command, *flags in [
            ("import", "-o", "in/../in/a.onnx"),
            ("import", "-o", "soft/model.onnx"),
            ("import", "-o", "in/libqfft_ops.so"),
            ("import", "-o", "hard", "--constant=x=x.npy"),
            ("accelerate", "-o", "in"),
            ("accelerate", "-o", "soft"),
            ("accelerate", "-o", "sample", "--sample=x.npy"),
        ]:
            self.refuses("which is an input", command, "in/a.onnx", *flags)

    def test_external_data_inside_a_node(self):
        branch = "g () => (float[] u) { u = Constant<value = float[1] {0}>() }"
        body = f"z = DFT(x)\n y = If(c) <then_branch = {branch}, else_branch = {branch}>"
        model = make_model("(float[1, 4, 1] x, bool c) => (float[] y, float[] z)", body)
        tensor = model.graph.node[1].attribute[0].g.node[0].attribute[0].t
        tensor.CopyFrom(onnx.numpy_helper.from_array(np.ones(999, "f"), "t"))
        onnx.save(
            model, "a.onnx", save_as_external_data=True, location="data", convert_attribute=True
        )
        self.refuses("data', which is an input", "import", "a.onnx", "-o", "data")

    def test_outputs_keep_their_modes_and_links_in_an_unusual_folder(self):
        folder = Path("a%20b", "é %s")
        folder.mkdir(parents=True)
        onnx.save(layer(), folder / "%.onnx")
        modes = {folder / "model.onnx": 0o600, folder / "libqfft_ops.so": 0o750, Path("ir"): 0o640}
        for path, mode in modes.items():
            path.touch()
            path.chmod(mode)
        (folder / "link").symlink_to("../../ir")
        with mock.patch.object(tempfile, "tempdir", str(folder.absolute())):
            for command, output in ("accelerate", folder), ("import", folder / "link"):
                self.assertEqual(run_command(command, folder / "%.onnx", "-o", output)[0], 0)
        self.assertEqual({path: path.stat().st_mode & 0o777 for path in modes}, modes)
        self.assertIn("func.func @main", Path("ir").read_text())
        session = open_session(folder / "model.onnx", folder / "libqfft_ops.so")
        self.assertEqual(session.run(None, {"x": np.ones((1, 1, 2), "f")})[0].max(), 2)

    def test_a_write_that_fails_changes_nothing(self):
        onnx.save(layer(), "a.onnx")
        Path("out/libqfft_ops.so").mkdir(parents=True)
        Path("out/model.onnx").write_text("precious")
        Path("loop").symlink_to("loop")
        self.refuses("cannot write 'out/libqfft_ops.so'", "accelerate", "a.onnx", "-o", "out")
        self.refuses("it is not a folder", "accelerate", "a.onnx", "-o", "out/model.onnx")
        self.refuses("cannot write 'loop'", "import", "a.onnx", "-o", "loop")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        self.refuses("File too large", "import", "a.onnx", "-o", "out/model.onnx")


class Messages(Case):
    def test_the_version(self):
        self.assertEqual(run_command("--version"), (0, f"qfft {qfft.__version__}\n"))

    def test_a_large_report_is_grouped_by_op_and_reason(self):
        step = """
            a{0} = DFT(x{0})
            ["soft{0}"] b{0} = Hardmax(a{0})
            n{0} = Abs(n)
            ["free{0}"] c{0} = DFT(b{0}, n{0})
            x{1} = Sinh(b{0})"""
        body = "".join(step.format(i, i + 1) for i in range(30))
        onnx.save(make_model("(float[1, 4, 2] x0, int64 n) => (float[] x30)", body), "a.onnx")
        lacking = "30 Hardmax ('soft0', 'soft1', 'soft2', 'soft3' and 26 more): qfft has no such op"
        transform = "30 DFT, such as 'free0': its dft_length 'n0' is not constant"
        for arguments, expected in [
            (["import", "-o", "ir"], [f"warning: left {lacking}", f"warning: left {transform}"]),
            (["import", "--whole"], [f"cannot take {lacking}", f"cannot take {transform}"]),
            (["import", "--whole"], ["the op types that qfft lacks: Hardmax, Sinh"]),
            (["accelerate", "-o", "out"], ["kernel3 and 26 more: DFT #0", f"left {transform}"]),
        ]:
            output = run_command(*arguments, "a.onnx")[1]
            self.assertLess(output.count("\n"), 10, output)
            for line in expected:
                self.assertIn(line, output)
        output = run_command("import", "a.onnx", "-o", "ir", "--verbose")[1]
        self.assertIn("warning: left DFT 'free29': its dft_length 'n29' is not constant", output)


unittest.main()
