"""`--fix` adds the proven edges and not one other character."""

import pytest

from plangate.checkers.steps import add_missing_edges
from plangate.spec.errors import CannotCheck

JSON = """Plan:
```json
{"steps": [
  {"n": 0, "tool": "t", "effect": "read"},
  {"n": 1, "tool": "t", "effect": "write", "writes": ["a.csv"]},
  {"n": 2, "tool": "é", "effect": "read",%s "reads": ["a.csv"]}
]}
```"""
YAML = """steps:  # ours
  - {n: 0, tool: t, effect: read}
  - {n: 1, tool: t, effect: write, writes: [a.csv]}
  - n: 2
    tool: é😀
    effect: read%s
    reads: [a.csv]
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        (JSON, "", ' "depends_on": [1],'),
        (JSON, ' "depends_on": [ ],', ' "depends_on": [1],'),
        (JSON, ' "depends_on": null,', ' "depends_on": [1],'),
        (JSON, ' "depends_on": 0,', ' "depends_on": [0, 1],'),
        (JSON, ' "depends_on": [0],', ' "depends_on": [0, 1],'),
        (JSON, ' "depends_on": [\n    0\n  ],', ' "depends_on": [\n    0,\n    1\n  ],'),
        (YAML, "", "\n    depends_on: [1]"),
        (YAML, "\n    depends_on:", "\n    depends_on: [1]"),
        (YAML, "\n    depends_on: [0]  # why", "\n    depends_on: [0, 1]  # why"),
        (YAML, "\n    depends_on:\n    - 0  # why", "\n    depends_on:\n    - 0  # why\n    - 1"),
    ],
)
def test_the_edge_is_written_in_the_files_own_style(template, before, after, newline):
    before, after = ((template % each).replace("\n", newline) for each in (before, after))
    assert add_missing_edges(before) == (after, [(2, 1)])
    assert add_missing_edges(after) == (after, [])


def steps(*each):
    return "steps:\n" + "".join(f"- {{tool: t, effect: write, {keys}}}\n" for keys in each)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (steps("n: 1, writes: a.csv", "n: 2, writes: a.csv"), []),
        (steps("n: 1, reads: a.csv", "n: 2, writes: a.csv"), []),
        (steps("n: x, reads: a.csv", "n: y, writes: a.csv"), [("x", "y")]),
        (
            steps("n: x, reads: a.csv, writes: b.csv", "n: y, reads: b.csv, writes: a.csv"),
            [("x", "y")],
        ),
        (steps("n: 1, writes: a.csv", "n: 1, reads: a.csv"), []),
    ],
)
def test_no_edge_is_guessed_or_closes_a_cycle(text, edges):
    assert add_missing_edges(text)[1] == edges


def test_a_list_that_an_alias_shares_is_left_alone():
    text = steps(
        "n: 1, writes: a.csv, depends_on: &none []", "n: 2, reads: a.csv, depends_on: *none"
    )
    with pytest.raises(CannotCheck, match="YAML alias"):
        add_missing_edges(text)
