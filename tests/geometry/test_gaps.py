"""Step 3."""

import pytest
from support.solids import Scene, ball, box, opened, run_step, sheet, together, unwelded

CASES = {  # the shapes, their floating parts and their open edges
    "one solid": ([ball()], 0, 0),
    "split at every edge": ([unwelded(ball())], 0, 0),
    "split between two nodes": ([opened(box(), 6), (box()[0], box()[1][:6])], 0, 0),
    "face to face": ([box(), box(0.5, (0.75, 0, 0))], 0, 0),
    "crossing, with no corner inside": ([box((3, 0.2, 0.2)), box((0.1, 3, 0.1))], 0, 0),
    "one inside another": ([box(), box(0.2)], 0, 0),
    "a chain": ([box(1, (0.9 * n, 0.1 * n, 0.1 * n)) for n in range(5)], 0, 0),
    "a centimetre apart": ([box(), box(0.5, (0.76, 0, 0))], 1, 0),
    "apart in one mesh": ([together(box(), box(0.2, (2, 0, 0)), box(0.2, (0, 2, 0)))], 2, 0),
    "two that touch only each other": ([box(), box(0.3, (2, 0, 0)), box(0.2, (2.2, 0, 0))], 1, 0),
    "inside the bounds, yet apart": ([ball(), box(0.05, (0.45, 0.45, 0.45))], 1, 0),
    "a missing side": ([opened(box())], 0, 4),
    "a sheet": ([sheet(3)], 0, 12),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_counted(case):
    shapes, floating, open_edges = CASES[case]
    outcome = run_step("gaps", Scene(*shapes), floating_parts=0, open_edges=0)
    assert (outcome.numbers["floating_parts"], outcome.numbers["open_edges"]) == (
        floating,
        open_edges,
    )
    assert len(outcome.failures) == bool(floating) + bool(open_edges)


def test_with_no_limit_it_only_warns_and_names_the_part():
    outcome = run_step("gaps", Scene(box(), opened(box(0.2, (2, 0, 0)))))
    assert outcome.failures == []
    assert outcome.findings[0].message.startswith(
        "1 part that touches nothing, in Part1 (1); one is at ("
    )
    assert outcome.findings[1].message.startswith("4 open edges, in Part1")


def test_a_limit_is_the_most_that_passes():
    assert run_step("gaps", Scene(sheet(3)), open_edges=12).failures == []
    assert "raise gaps.open_edges" in run_step("gaps", Scene(sheet(3)), open_edges=11).failures[0]


def test_parts_are_judged_where_their_nodes_put_them():
    scene = Scene(box())
    scene.node("Copy", mesh=0, translation=[3, 0, 0])
    assert run_step("gaps", scene).numbers["floating_parts"] == 1
