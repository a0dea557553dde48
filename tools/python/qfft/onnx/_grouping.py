"""Lists nodes by op and reason, so that a large model's report stays short."""

import collections
import re
from collections.abc import Mapping, Sequence

_MOST_NAMES = 4
# What sets one node's reason apart from another's: names, numbers, and lists of them.
_PARTICULARS = re.compile(r"""(?<!\w)(?:'.*?'|".*?")(?!\w)|\[.*?\]|(?<![\w.])-?\d[\d.e+-]*""")


def op_of(node: str) -> str:
    return node.partition(" ")[0]


def abridge(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def group_reasons(reasons: Mapping[str, str]) -> list[str]:
    """A line for each op and kind of reason. The keys are nodes, as `str` names them."""
    groups = collections.defaultdict(list)
    for node, reason in reasons.items():
        groups[op_of(node), _PARTICULARS.sub("", reason)].append(node)
    lines = []
    for (op, _), nodes in groups.items():
        names, reason = [node.partition(" ")[2] for node in nodes], reasons[nodes[0]]
        if len(nodes) > 1 and all(reasons[node] == reason for node in nodes):
            lines.append(f"{len(nodes)} {op} ({abridge(names)}): {reason}")
        elif len(nodes) > _MOST_NAMES:
            lines.append(f"{len(nodes)} {op}, such as {names[0]}: {reason}")
        else:
            lines += [f"{node}: {reasons[node]}" for node in nodes]
    return lines
