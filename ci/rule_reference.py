"""Prints docs/rules.md from the catalogue."""

from itertools import groupby

from plangate.core.rules import catalogue

HEAD = """# Rules

`plangate rule NAME` says why a rule exists, with a bad and a good example for each command. A rule
is an error unless it is marked as a warning. [Profiles](profiles.md) have rules of their own.
"""


def commands_of(rule):
    names = (f"`{name}`" for name in sorted(rule.examples))
    return ", ".join(names) + (", for executors" if rule.contract == "executor" else "")


def reference():
    lines = [HEAD]
    listed = sorted((rule for rule in catalogue().values() if not rule.profile), key=commands_of)
    for title, rules in groupby(listed, key=commands_of):
        lines.append(f"## In {title}\n")
        for rule in rules:
            mark = " (warning)" if rule.severity == "warning" else ""
            lines.append(f"- `{rule.name}`{mark}: {rule.fires}")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
