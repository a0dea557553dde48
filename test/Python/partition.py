# RUN: %unittest
"""Parts of seeded random graphs can be scheduled."""

import graphlib
import itertools
import random
import unittest

from qfft._partition import partition


def has_cycle(inputs, parts):
    leader = {node: min(part) for part in parts for node in part}
    sorter = graphlib.TopologicalSorter()
    for node, sources in enumerate(inputs):
        mine = leader.get(node, node)
        sorter.add(mine, *({leader.get(source, source) for source in sources} - {mine}))
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False


class Partition(unittest.TestCase):
    def test_random_graphs(self):
        for seed in range(1500):
            draw = random.Random(seed)
            inputs = [draw.sample(range(node), min(node, draw.randint(1, 2))) for node in range(14)]
            kinds = draw.choices(["seed", "glue", "other"], [1, 3, 2], k=14)
            seeds, glue = (
                {n for n, k in enumerate(kinds) if k == kind} for kind in ("seed", "glue")
            )
            parts = partition(inputs, seeds, glue)
            taken = list(itertools.chain(*parts))
            self.assertTrue(seeds <= set(taken) <= seeds | glue and len(set(taken)) == len(taken))
            self.assertFalse(has_cycle(inputs, parts), seed)

    def test_a_detour_splits_a_chain(self):
        inputs = [[], [0], [1], [1, 2], [3], []]
        self.assertEqual(partition(inputs, {0, 4}, {1, 3, 5}), [[0, 1], [3, 4]])
        self.assertEqual(partition(inputs, {0, 4}, {1, 2, 3, 5}), [[0, 1, 2, 3, 4]])


unittest.main()
