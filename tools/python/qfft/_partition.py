"""Finds the largest parts of a graph that can each run as one call."""

import heapq
from collections.abc import Collection, Sequence


def partition(
    inputs: Sequence[Collection[int]], seeds: Collection[int], glue: Collection[int]
) -> list[list[int]]:
    """Grows a part from each of `seeds`, through its neighbours in `seeds` and `glue`.

    Nodes are numbered in an order in which they can run, and `inputs` holds those that each waits
    for. No path leaves a part and comes back to it.
    """
    users: list[list[int]] = [[] for _ in inputs]
    for node, sources in enumerate(inputs):
        for source in sources:
            users[source].append(node)
    parts: dict[int, set[int]] = {}
    # No path leads back from beyond the last node of any part.
    furthest = 0

    def loops_back(part: set[int]) -> bool:
        horizon = max(furthest, max(part))
        pending = [user for node in part for user in users[node] if user not in part]
        seen: set[int] = set()
        while pending:
            node = pending.pop()
            if node in part:
                return True
            if node <= horizon and node not in seen:
                members = parts.get(node, {node})
                seen |= members
                pending += [user for member in members for user in users[member]]
        return False

    for seed in sorted(seeds):
        if seed in parts:
            continue
        part = parts[seed] = {seed}
        size = 0
        while size < len(part):
            size = len(part)
            pending = [other for node in part for other in (*inputs[node], *users[node])]
            heapq.heapify(pending)
            while pending:
                node = heapq.heappop(pending)
                if node in part or not (node in seeds or node in glue):
                    continue
                joining = parts.get(node, {node})
                if loops_back(part | joining):
                    continue
                part |= joining
                for member in joining:
                    parts[member] = part
                    for other in (*inputs[member], *users[member]):
                        heapq.heappush(pending, other)
        furthest = max(furthest, max(part))
    return sorted(sorted(part) for part in {id(p): p for p in parts.values()}.values())


def schedule(inputs: Sequence[Collection[int]]) -> list[int]:
    """An order in which the nodes can run, as close to their numbers as it can be."""
    waiting = [len(set(sources)) for sources in inputs]
    users: list[list[int]] = [[] for _ in inputs]
    for node, sources in enumerate(inputs):
        for source in set(sources):
            users[source].append(node)
    ready = [node for node, count in enumerate(waiting) if count == 0]
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for user in users[order[-1]]:
            waiting[user] -= 1
            if waiting[user] == 0:
                heapq.heappush(ready, user)
    assert len(order) == len(inputs), "the graph has a cycle"
    return order
