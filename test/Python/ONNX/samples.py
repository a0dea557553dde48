# REQUIRES: ort-headers
# RUN: %unittest
"""With samples, `accelerate` leaves the regions that change a model or slow it down.

The models run on a made-up clock, on which each node has a set cost.
"""

import contextlib
import math
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import qfft.onnx
from qfft.onnx import _selection
from qfft.onnx._samples import Session, compare
from qfft_test.onnx_models import make_model, open_session, run_command

X = np.random.default_rng(0).standard_normal((1, 20, 1), np.float32)
ONES = np.ones_like(X)


def make(body, results="float[] y", **constants):
    return make_model(f"(float[1, 20, 1] x) => ({results})", body.replace(";", "\n"), **constants)


def pair(rest, results="float[] y"):
    """Two regions: the first gives `sound`, and the second feeds `rest`."""
    body = f'["good"] sound = DFT(x); ["other"] z = DFT(x); {rest}'
    return make(body, f"float[] sound, {results}")


class Case(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        self.now = 0
        self.cost = lambda ops: sum(0.01 if op.startswith("kernel") else 0.04 for op in ops)
        case = self

        class Clocked(Session):
            def __init__(self, model, *arguments):
                super().__init__(model, *arguments)
                self.ops = [node.op_type for node in model.graph.node]

            def run(self, sample):
                case.now += case.cost(self.ops)
                return super().run(sample)

        self.enterContext(mock.patch.object(_selection, "Session", Clocked))
        self.enterContext(mock.patch.object(_selection, "perf_counter", lambda: self.now))

    def accelerate(self, model, samples, expected, **options):
        """Checks which regions are in the report, and that the written model has just those."""
        result = qfft.onnx.accelerate(model, tempfile.mkdtemp(dir="."), samples=samples, **options)
        names = [region.name for region in result.report.regions]
        written = [n.op_type for n in onnx.load(result.model).graph.node if n.domain]
        self.assertEqual((names, written), (expected, expected))
        open_session(result.model, result.library).run(None, {"x": X})
        return result


class Agreement(Case):
    def test_the_figures_are_those_of_the_written_model(self):
        model = make("y = DFT(x)")
        result = self.accelerate(model, {"x": X}, ["kernel0"])
        sessions = open_session(result.model, result.library), open_session(model)
        actual, expected = (s.run(None, {"x": X})[0].astype(float) for s in sessions)
        error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
        self.assertAlmostEqual(result.check.error / error, 1)
        self.assertAlmostEqual(result.check.speed_up, 4)

    def test_the_bound(self):
        result = self.accelerate(make("y = DFT(x)"), X, [], tolerance=1e-12)
        self.assertRegex(
            result.report.left["DFT #0"], "relative error of .* output 'y' on sample 1"
        )
        self.assertEqual((result.check.error, result.check.speed_up), (0, 1))

    def test_noise_that_one_sample_makes_large(self):
        result = self.accelerate(pair("y = Sign(z)"), [ONES * 0, ONES], ["kernel0"])
        self.assertIn("output 'y' on sample 2", result.report.left["DFT 'other'"])

    def test_integer_outputs_must_be_equal(self):
        model = pair("s = Sign(z); y = Cast<to = 6>(s)", "int32[] y")
        result = self.accelerate(model, ONES, ["kernel0"], tolerance=100)
        self.assertIn("changes a value of output 'y'", result.report.left["DFT 'other'"])

    def test_nan_in_the_original(self):
        model = make("z = DFT(x); a = Add(z, shift); y = Acosh(a)", shift=np.float32(0.25))
        result = self.accelerate(model, X, ["kernel0"])
        self.assertIn("the original gives NaN or infinity in 'y'", result.describe())

    def test_random_nodes_draw_alike_and_stay_unseeded(self):
        branch = "g () => (float[] u) { u = RandomUniformLike(x) }"
        body = f"""a = RandomNormalLike(x); b = Add(a, x); z = DFT(b)
            c = If(yes) <then_branch = {branch}, else_branch = {branch}>
            d = Dropout(c, half, yes); y = Add(z, d)"""
        model = make(body, yes=True, half=np.float32(0.5))
        result = self.accelerate(model, [X, ONES], ["kernel0"])
        self.assertNotIn(b"seed", result.model.read_bytes())

    def test_what_counts_as_a_change(self):
        nan, inf = math.nan, math.inf
        for actual, expected, error in [
            ([3.0, 5.0], [3.0, 4.0], 0.2),
            ([3e300, 5e300], [3e300, 4e300], 0.2),
            ([nan, inf, 3, 5], [nan, inf, 3, 4], 0.2),
            ([nan, 1], [1.0, 1], inf),
            ([1.0, 1], [nan, 1], inf),
            ([-inf], [inf], inf),
            ([1e-20], [0.0], inf),
            ([0.0], [0.0], 0),
            ([], [], 0),
            ([1.0], [1.0, 1], inf),
            ([2**62], [2**62 + 1], inf),
            (["a"], ["a"], 0),
        ]:
            actual, expected = np.array(actual), np.array(expected)
            self.assertAlmostEqual(compare(actual, expected)[0], error)
            self.assertAlmostEqual(compare([{0: actual}], [{0: expected}])[0], error)


class Speed(Case):
    def test_a_slow_region_does_not_hide_behind_a_fast_one(self):
        costs = {"kernel0": 0.01, "kernel1": 0.09}
        self.cost = lambda ops: sum(costs.get(op, 0.04) for op in ops)
        result = self.accelerate(pair("y = Neg(z)"), X, ["kernel0"])
        self.assertIn("slower: 90.0 ms against 80.0 ms", result.report.left["DFT 'other'"])
        self.assertAlmostEqual(result.check.speed_up, 12 / 9)

    def test_a_region_that_is_only_fast_on_its_own(self):
        alone = self.cost
        self.cost = lambda ops: alone(ops) + ("kernel0" in ops and len(ops) > 1)
        result = self.accelerate(pair("y = Neg(z)"), X, ["kernel1"])
        self.assertIn("makes the model slower", result.report.left["DFT 'good'"])


class Command(Case):
    def run_command(self, *flags):
        return run_command("accelerate", "in.onnx", "-o", "out", *flags)

    def test_it_prints_the_agreement_and_the_speed_up(self):
        signature = "(float[1, 20, 1] x, int64 n) => (float[] y, float[] z)"
        onnx.save(make_model(signature, 'y = DFT(x, n)\n ["b"] z = DFT(x)'), "in.onnx")
        np.save("a.npy", X)
        np.savez("b.npz", x=ONES, n=20)
        flags = "--sample=a.npy --sample=b.npz --constant=n=20 --leave=b --tolerance=0.01"
        status, output = self.run_command(*flags.split())
        self.assertEqual(status, 0, output)
        self.assertRegex(
            output,
            "replaced by kernel0: DFT #0\nleft DFT 'b': it was named to be left\n"
            r"agreement on 2 samples: a relative error of \S+ \(\d+ dB\), within the bound of 0.01"
            "\nspeed-up on 1 thread: 1.60x, from 80.0 ms to 50.0 ms a run\nwrote ",
        )

    def test_bad_samples(self):
        signature = "(float[1, T, 1] x, int64 i) => (float[] y)"
        onnx.save(make_model(signature, "z = DFT(x, n)\n y = Gather(z, i)", n=8), "in.onnx")
        np.save("one.npy", X)
        for name, arrays in {
            "good": {"x": X, "i": 0},
            "short": {"x": X},
            "extra": {"x": X, "i": 0, "j": 0},
            "double": {"x": X.astype(float), "i": 0},
            "rank": {"x": X[0], "i": 0},
            "index": {"x": X, "i": 5},
            "pickle": {"x": np.array([{}]), "i": 0},
        }.items():
            np.savez(name, **arrays)
        Path("cut.npz").write_bytes(Path("good.npz").read_bytes()[:200])
        Path("empty.npy").touch()
        for flag, message in {
            "--sample=missing.npz": "cannot read 'missing.npz': No such file",
            "--sample=cut.npz": "'cut.npz' is no whole .npy or .npz file",
            "--sample=empty.npy": "'empty.npy' is no whole",
            "--sample=in.onnx": "'in.onnx' is no whole",
            "--sample=pickle.npz": "'pickle.npz' is no whole",
            "--sample=one.npy": "sample 2: it is one array, but the model takes 'x', 'i'",
            "--sample=short.npz": "sample 2: it has no value for 'i'",
            "--sample=extra.npz": "sample 2: the model takes no input 'j'",
            "--sample=double.npz": "expected float32 of shape [1, T, 1], but found float64",
            "--sample=rank.npz": "but found float32 of shape [20, 1]",
            "--sample=index.npz": "ONNX Runtime cannot run the model on sample 2",
            "--constant=i=-1": "sample 1: input 'i' is fixed to another value",
            "--tolerance=nan": "the tolerance must be finite",
        }.items():
            status, output = self.run_command("--sample=good.npz", flag)
            self.assertIn(message, output)
            self.assertEqual((status, Path("out").exists()), (1, False))


unittest.main()
