"""Prints docs/rules.md from the catalogue."""

from itertools import groupby
from textwrap import indent

from plangate.spec.rules import catalogue

HEAD = """# Rules

Generated from the catalogue: `python ci/rule_reference.py > docs/rules.md`. `plangate rule NAME`
prints the same, with the examples of every command.
"""


def family(rule):
    if rule.profile:
        return f"Running engines: profile {rule.profile}"
    if "conform" in rule.examples:
        return f"Running engines: {rule.contract}"
    command = next(iter(rule.examples))
    titles = {"lint": "Source", "check": "Step plans", "audit": "Stored rows"}
    return titles.get(command, "The gate")


def example(label, text):
    text = text.strip()
    return f"{label}:\n\n{indent(text, '    ')}\n" if "\n" in text else f"{label}: {text}\n"


def reference():
    lines = [HEAD]
    for title, rules in groupby(sorted(catalogue().values(), key=family), key=family):
        lines.append(f"## {title}\n")
        for rule in rules:
            shown = next(iter(rule.examples.values()))
            commands = ", ".join(f"`{command}`" for command in rule.examples)
            lines += [
                f"### {rule.name}\n",
                f"{rule.fires} {rule.why} ({rule.severity.capitalize()}, in {commands}.)\n",
                example("Bad", shown.bad),
                example("Good", shown.good),
            ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
