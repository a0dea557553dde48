"""Runs a function eagerly and through the backend."""

import copy
import unittest

import qfft.torch
import torch

torch.manual_seed(0)
torch.set_num_threads(1)


class BackendTest(unittest.TestCase):
    def compile(self, function, **options):
        """Also fills `self.left` with the nodes that stay in torch, and counts `self.calls`."""
        torch._dynamo.reset()
        self.left, self.calls, self.graphs = [], 0, 0

        def backend(graph, inputs):
            run = qfft.torch.backend(graph, inputs)
            self.graphs += 1
            for node in graph.graph.nodes:
                self.calls += node.op == "call_module"
                name = getattr(node.target, "__name__", node.target)
                if node.op in ("call_function", "call_method") and name != "getitem":
                    self.left.append(name)
            return run

        return torch.compile(function, backend=backend, fullgraph=True, **options)

    def compare(self, function, compiled, *inputs, exact=False):
        mine, theirs = copy.deepcopy(inputs), copy.deepcopy(inputs)
        tolerance = {"rtol": 0, "atol": 0} if exact else {}
        torch.testing.assert_close(
            (compiled(*mine), mine), (function(*theirs), theirs), equal_nan=True, **tolerance
        )

    def check(self, function, *inputs, left=(), calls=1, exact=False):
        self.compare(function, self.compile(function), *inputs, exact=exact)
        self.assertEqual(self.left, list(left))
        if calls:
            self.assertEqual(self.calls, calls)
