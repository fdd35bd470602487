from plangate.cli.render.diagram import dot, mermaid
from plangate.core.diagram import Arrow, Diagram, DiagramNode

DIAGRAM = Diagram(
    [
        DiagramNode("a", "draft", group="plan", shape="start"),
        DiagramNode("end", "done", group="plan", shape="end", faults=["no-exit"]),
        DiagramNode("x", "loose"),
    ],
    [Arrow("a", "x", style="dotted"), Arrow("a", "end", "forbidden-edge", "faulty")],
)
HOSTILE = Diagram([DiagramNode("k", 'a"] --> <b>%%{x}%% \\N &lt; \x1b')], [])


def test_mermaid_marks_groups_and_faults():
    assert mermaid(DIAGRAM).splitlines() == [
        "flowchart TD",
        '  subgraph g0["plan"]',
        '    n0(["draft"])',
        '    n1[["done<br>(no-exit)"]]',
        "  end",
        '  n2["loose"]',
        "  n0 -.-> n2",
        '  n0 ==>|"forbidden-edge"| n1',
        "  classDef fault stroke:#cc0000,stroke-width:3px",
        "  class n1 fault",
        "  linkStyle 1 stroke:#cc0000,stroke-width:3px",
    ]


def test_dot_marks_groups_and_faults():
    text = dot(DIAGRAM)
    assert 'subgraph cluster_0 {\n    label="plan"' in text
    assert 'n1 [label="done\\n(no-exit)", peripheries=2, color="#cc0000"' in text
    assert "n0 -> n2 [style=dotted]" in text
    assert 'n0 -> n1 [label="forbidden-edge", color="#cc0000"' in text


def test_labels_stay_text():
    label = mermaid(HOSTILE).splitlines()[1].removeprefix('  n0["').removesuffix('"]')
    assert not set(label) & set('"<>%[]{}&\x1b')
    assert 'label="a\\"] --> <b>%%{x}%% \\\\N &amp;lt; \\\\x1b"' in dot(HOSTILE)
