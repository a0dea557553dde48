# RUN: %python %s %t --count 108 --batch 9
# RUN: %python %s %t --first 108 --count 24 --batch 8 --stock
# RUN: %python %s %t --count 16 --batch 2 --stream --one-target
"""Compiles seeded random programs, and compares their results with the oracles'.

Each batch of programs runs on the portable path and on one tuned target. The targets take turns,
so that a long run covers every instruction set. A failure names its seed, which `--first SEED
--count 1 --every-target` repeats.
"""

import argparse
import sys
from pathlib import Path

from qfft_test.cases.programs import random_program
from qfft_test.cases.streams import random_signal_program
from qfft_test.configurations import HOSTED, PORTABLE, STOCK_ROUTES, TILED, runnable_targets
from qfft_test.runner import find_failures
from qfft_test.streams import find_stream_failures

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scratch", type=Path)
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=20000, help="how many programs")
parser.add_argument("--batch", type=int, default=25, help="how many programs share a module")
parser.add_argument("--every-target", action="store_true", help="run each program on all targets")
parser.add_argument(
    "--one-target", action="store_true", help="let the portable path take turns too"
)
parser.add_argument(
    "--stock", action="store_true", help="go through --qfft-to-vector and stock tools instead"
)
parser.add_argument(
    "--stream", action="store_true", help="feed programs of a signal in random chunks instead"
)
parser.add_argument("--target", action="append", help="let only those of this name take turns")
options = parser.parse_args()

draw, check, targets = random_program, find_failures, [*runnable_targets(), HOSTED, TILED]
if options.stream:
    draw, check = random_signal_program, find_stream_failures
    targets = [target for target in runnable_targets() if not target.is_aarch64]
if options.target:
    targets = [target for target in targets if target.name in options.target]
    if len(targets) < len(set(options.target)):
        parser.error(f"this machine cannot run all of {options.target}")
end = options.first + options.count
failed = 0
for first in range(options.first, end, options.batch):
    seeds = range(first, min(first + options.batch, end))
    turn = first // options.batch
    if options.stock:
        chosen = STOCK_ROUTES if options.every_target else [STOCK_ROUTES[turn % len(STOCK_ROUTES)]]
    elif options.one_target:
        chosen = [[PORTABLE, *targets][turn % (len(targets) + 1)]]
    else:
        chosen = [PORTABLE, *(targets if options.every_target else [targets[turn % len(targets)]])]
    programs = {seed: draw(seed) for seed in seeds}
    for failure in check(programs, chosen, options.scratch):
        print(failure)
        failed += 1
    print(f"{seeds.stop - options.first} programs, {failed} failures", flush=True)
sys.exit(1 if failed else 0)
