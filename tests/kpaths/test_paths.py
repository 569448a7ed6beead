"""The paths, against brute force on small graphs and a best-first enumeration on large ones."""

import csv
import heapq
import random
from collections import defaultdict
from decimal import Decimal, getcontext
from itertools import pairwise

import pytest

getcontext().prec = 60


def leaving(arcs, undirected):
    out = defaultdict(list)
    for tail, head, cost in arcs:
        out[tail].append((head, Decimal(cost)))
        if undirected:
            out[head].append((tail, Decimal(cost)))
    return out


def brute_force(out, source, target, k):
    def costs(path, cost):
        if path[-1] == target:
            yield cost
            return
        for head, step in out[path[-1]]:
            if head not in path:
                yield from costs((*path, head), cost + step)

    return sorted(costs((source,), 0))[:k]


def best_first(out, source, target, k):
    """Extends loopless paths in the order of their cost plus the distance that is left."""
    into = leaving([(head, tail, cost) for tail in out for head, cost in out[tail]], False)
    left, heap = {}, [(0, target)]
    while heap:
        distance, node = heapq.heappop(heap)
        if node not in left:
            left[node] = distance
            for tail, cost in into[node]:
                heapq.heappush(heap, (distance + cost, tail))
    found, heap = [], [(left[source], 0, (source,))]
    while heap and len(found) < k:
        total, depth, path = heapq.heappop(heap)
        if path[-1] == target:
            found.append(total)
            continue
        for head, cost in out[path[-1]]:
            if head in left and head not in path:
                estimate = total - left[path[-1]] + cost + left[head]
                heapq.heappush(heap, (estimate, depth - 1, (*path, head)))
    return found


def check_paths(paths, arcs, source, target, undirected=False, first_line=1):
    """The costs of paths that are valid, distinct and loopless."""
    for path in paths:
        nodes, steps = path["nodes"], [arcs[line - first_line] for line in path["lines"]]
        assert (nodes[0], nodes[-1]) == (source, target)
        assert len(set(nodes)) == len(nodes)
        for ends, step in zip(pairwise(nodes), steps, strict=True):
            assert ends == step[:2] or (undirected and ends[::-1] == step[:2])
        assert path["cost"] == sum(Decimal(step[2]) for step in steps)
    assert len({tuple(path["lines"]) for path in paths}) == len(paths)
    return [path["cost"] for path in paths]


@pytest.fixture
def solve(everywhere, tmp_path):
    def run(arcs, source, target, k, undirected=False):
        (tmp_path / "g.csv").write_text("".join(f"{a},{b},{cost}\n" for a, b, cost in arcs))
        options = ["--from", source, "--to", target, "-k", k] + ["--undirected"] * undirected
        paths = everywhere("g.csv", *options, exact=True)["paths"]
        return check_paths(paths, arcs, source, target, undirected)

    return run


COSTS = {
    "unit": lambda draw: 1,
    "zeros": lambda draw: draw.choice([0, 0, 1, 2]),
    "tenths": lambda draw: f"0.{draw.randrange(10)}",
    "doubles": lambda draw: repr(draw.random() + 0.01),
    "wide": lambda draw: f"{draw.randrange(1, 10)}e{draw.randrange(-12, 12)}",
}


def street_grid(side, kind, seed):
    """Streets with gaps, a tenth of them one-way."""
    draw, arcs = random.Random(seed), []
    for node in range(side * side):
        for other in [node + 1] * ((node + 1) % side > 0) + [node + side]:
            is_rim = node < side or (node + 1) % side == 0
            if other < side * side and (is_rim or draw.random() < 0.8):
                cost = COSTS[kind](draw)
                arcs += [(node, other, cost), (other, node, cost)][: 1 + (draw.random() < 0.9)]
    return arcs


@pytest.mark.parametrize(
    ("text", "ends", "undirected", "costs"),
    [
        ("ab1 ac1 bc1 cd1 ce1 de1", "ae", False, [2, 3, 3, 4]),
        ("AB1 BC2 AD5 BE4 CF5 DE6 EF7", "AF", True, [8, 12, 18, 22]),
        ("SA10 AT20 ST60 SB40 BS50", "ST", False, [30, 60]),
        ("ab2 ab1", "ab", False, [1, 2]),
        ("ab1 cb1", "ac", False, []),
        ("aa1 bb1", "ab", False, []),
        ("ab1 ba1", "aa", False, [0]),
    ],
    ids=["dropped", "duplicates", "cycle", "parallel", "no route", "only loops", "same node"],
)
def test_known_cases(solve, text, ends, undirected, costs):
    arcs = [(arc[0], arc[1], arc[2:]) for arc in text.split()]
    assert solve(arcs, *ends, 5, undirected) == costs


@pytest.mark.parametrize("kind", COSTS)
@pytest.mark.parametrize(("k", "undirected"), [(4, False), (40, True), (1000, False)])
def test_random_graphs_match_brute_force(solve, kind, k, undirected):
    draw = random.Random(f"{kind} {k}")
    pairs = [*pairwise(range(9)), *((draw.randrange(9), draw.randrange(9)) for _ in range(24))]
    arcs = [(a, b, COSTS[kind](draw)) for a, b in pairs]
    expected = brute_force(leaving(arcs, undirected), 0, 8, k)
    assert solve(arcs, 0, 8, k, undirected) == expected


@pytest.mark.parametrize(("kind", "k"), [("unit", 30), ("doubles", 10), ("doubles", 200)])
def test_street_grids(solve, kind, k):
    arcs, target = street_grid(50, kind, k), 50 * 50 - 1
    assert solve(arcs, 0, target, k) == best_first(leaving(arcs, False), 0, target, k)


def test_long_detours(solve):
    """Each side street leads back to the start, so a detour must leave the tree again and again."""
    arcs = [("s", "t", 1), ("s", "x0", 1), ("s", "y0", 2), ("x60", "t", 90), ("y60", "t", 80)]
    for i in range(60):
        arcs += [(f"{lane}{i}", f"{lane}{i + 1}", 1) for lane in "xy"]
        arcs += [(f"x{i}", "s", 1), (f"y{i}", "s", 1)] + [(f"x{i}", f"y{i}", 3)] * (i % 20 == 0)
    assert solve(arcs, "s", "t", 10) == brute_force(leaving(arcs, False), "s", "t", 10)


def test_hub_with_many_spokes(solve):
    arcs = [arc for i in range(2, 3000) for arc in [(0, i, i * 7 % 1009), (i, 1, i % 3)]]
    assert solve(arcs, 0, 1, 100) == brute_force(leaving(arcs, False), 0, 1, 100)


def road_with_exits(length, side, closed):
    """A road whose every node has an exit into a town, from which a street leads to node `closed`.
    The spurs from there on have no way to the target."""
    arcs = [(f"t{a}", f"t{b}", cost) for a, b, cost in street_grid(side, "tenths", 3)]
    arcs += [(f"r{i}", head, 1) for i in range(length) for head in (f"r{i + 1}", "t0")]
    return [*arcs, (f"t{side * side - 1}", f"r{closed}", 1)]


def test_spurs_with_no_way_to_the_target(solve):
    arcs = [*road_with_exits(2000, 100, 0), ("r700", "r702", 5), ("r1998", "r2000", 3)]
    assert solve(arcs, "r0", "r2000", 10) == [2000, 2001, 2003, 2004]


def test_spurs_with_a_long_way_among_those_with_none(solve):
    arcs = road_with_exits(300, 30, 7)
    town = [arc for arc in arcs if arc[0][0] == arc[1][0] == "t"]
    crossings = best_first(leaving(town, False), "t0", "t899", 40)
    detours = sorted(i + 2 + crossing + 293 for i in range(7) for crossing in crossings)
    assert solve(arcs, "r0", "r300", 41) == [300, *detours[:40]]


@pytest.mark.parametrize("size", [pytest.param(100, id="small"), pytest.param(3000, id="large")])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_hub_that_gets_cheaper_again_and_again(solve, size, is_reversed):
    """Reversed, the tree's search meets it. Otherwise a spur's does, since all leads back to s."""
    arcs = [("s", "c0", 1), ("s", "t", 1)]
    for i in range(size):
        arcs += [(f"c{i}", f"c{i + 1}", 1), (f"c{i}", "hub", 2 * (size - i))]
        arcs += [("hub", f"x{i}", 1 + i * 7 % 5), (f"x{i}", "t", 9 * size + i % 2)]
        arcs += [(f"c{i}", "s", 0), (f"x{i}", "s", 0)]
    if is_reversed:
        arcs = [(head, tail, cost) for tail, head, cost in arcs]
    ends = "ts" if is_reversed else "st"
    assert solve(arcs, *ends, 2) == [1, 10 * size + 3]


@pytest.mark.parametrize("k", [1, 3, 100])
@pytest.mark.parametrize("costliest", ["12345.678", "1e99"])
def test_slivers_beside_long_and_closed_roads(solve, k, costliest):
    arcs = [(0, 1, "1.4210854715202004e-14"), (0, 1, "1.4210854715202003e-14"), (0, 1, "1e-7")]
    arcs += [(0, 2, "5.551115123125783e-17"), (2, 1, "5.551115123125783e-17")]
    arcs += [(0, 1, "0.30000000000000004"), (0, 1, "0.3"), (0, 1, costliest)]
    expected = brute_force(leaving(arcs, False), 0, 1, k)
    assert solve(arcs, 0, 1, k) == expected


def test_many_paths(solve):
    arcs = [(a, b, (a * 7 + b * b) % 10) for a in range(8) for b in range(8)]
    assert solve(arcs, 0, 7, 1500) == brute_force(leaving(arcs, False), 0, 7, 1500)


def test_more_paths_extend_fewer(everywhere, tmp_path):
    """Among ties too, although the host takes over short searches once many have been run."""
    arcs = street_grid(30, "zeros", 4)
    (tmp_path / "g.csv").write_text("".join(f"{a},{b},{cost}\n" for a, b, cost in arcs))
    few, many = (everywhere("g.csv", "--from", 0, "--to", 899, "-k", k)["paths"] for k in (60, 900))
    assert (len(many), many[:60]) == (900, few)


def test_small_grid(solve):
    """Small enough for Oclgrind."""
    arcs = street_grid(12, "tenths", 1) + [(143, node, 5) for node in range(143)]
    assert solve(arcs, 143, 0, 8, True) == best_first(leaving(arcs, True), 143, 0, 8)
    arcs = street_grid(4, "zeros", 2)
    assert solve(arcs, 0, 15, 12) == brute_force(leaving(arcs, False), 0, 15, 12)


def test_road_network(everywhere, data):
    path, columns = data / "graphs/lima_link.csv", ["from_node_id", "to_node_id", "length"]
    with path.open() as file:
        rows = [[row[column] for column in columns] for row in csv.DictReader(file)]
    arcs = [(int(tail), int(head), cost) for tail, head, cost in rows]
    found = everywhere(path, "--columns", ",".join(columns), "--from", 1, "--to", 100, "-k", 10)
    costs = check_paths(found["paths"], arcs, 1, 100, first_line=2)
    assert costs == [13196, 13204, 13293, 13302, 13316, 13328, 13328, 13335, 13336, 13336]
