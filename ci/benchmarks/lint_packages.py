"""Lints published packages with no writer licensed, and sets the findings against their labels.

A model read each finding, and each other mention of the done state. Its labels are in
lint_packages.toml, with those from the first time that lint met the package. Exits 1 if the
findings are no longer the labelled ones.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from published import source_of

PLANGATE = Path(sys.executable).with_name("plangate")
LABELS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
MACHINE = '[tool.plangate.machines.m{}]\nstates = "{}"\ndone = "{}"\nwriters = []\n'


def findings_in(requirement, labels):
    """Each as "rule path:line", with the path from inside the package."""
    machines = labels["machines"]
    package = labels.get("package") or next(iter(machines)).partition(".")[0]
    config = '[tool.plangate]\nexclude = ["tests/", "test_*.py", "testing/"]\n'
    config += "".join(MACHINE.format(at, *each) for at, each in enumerate(machines.items()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, package).symlink_to(source_of(requirement) / package)
        Path(folder, "pyproject.toml").write_text(config)
        command = [PLANGATE, "lint", "--no-cache", "--output-format", "json"]
        report = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    return [
        f"{each['rule']} {each['path'].partition('/')[2]}:{each['line']}"
        for each in json.loads(report)["findings"]
    ]


def main():
    is_as_labelled, faults = True, []
    print("| Package | Right at first | Missed at first | Right today | Missed today |")
    print("|---|---|---|---|---|")
    for requirement, labels in LABELS.items():
        found = findings_in(requirement, labels)
        faults += [(requirement, *each, found) for each in labels.get("faults", {}).items()]
        if first := labels.get("first"):
            wrong = sum(each in labels.get("wrong", ()) for each in found)
            missed = sum(each not in found for each in labels.get("missed", ()))
            is_as_labelled &= len(found) - wrong == labels["right"]
            print(
                f"| {requirement} | {first['right']} of {first['found']} | {first['missed']}"
                f" | {len(found) - wrong} of {len(found)} | {missed} |"
            )
    print("\n| Package | Fault | Rule and place | Found |\n|---|---|---|---|")
    for requirement, place, fault, found in faults:
        print(f"| {requirement} | {fault} | {place} | {'yes' if place in found else 'no'} |")
    return int(not is_as_labelled)


if __name__ == "__main__":
    sys.exit(main())
