"""How much of published PostgreSQL migrations `check` understands. Exits 1 under 97%."""

import sys
from collections import Counter

from published import source_of

from plangate.checkers.steps import World, footprints, parse_plan
from plangate.sql.cursor import statements, tokenize

MIGRATIONS = {
    "procrastinate==3.10.0": "procrastinate/sql/migrations",
    "litellm-proxy-extras==0.4.126.post2": "litellm_proxy_extras/migrations",
}


def measure(folder):
    """Each statement is a step that waits on the one before, in a database that starts empty."""
    world = World.from_schema("")
    scripts = (path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.sql")))
    found = [each for script in scripts for each in statements(tokenize(world.grammar, script))]
    steps = [
        {"n": n, "tool": "run_sql", "effect": "write", "args": {"q": each.text()}}
        | {"depends_on": [n - 1] if n else []}
        for n, each in enumerate(found)
    ]
    counts = Counter()
    for n, footprint in footprints(parse_plan({"steps": steps}), world).items():
        kind = "do" if found[n].word == "DO" else "plain"
        counts[kind] += 1
        counts[kind, "understood"] += not footprint.unreadable
        counts["missing"] += any(missing.certain for missing in footprint.missing)
    return counts


def main():
    print("| Migrations | Statements understood | `DO` blocks understood | Names not found |")
    print("|---|---|---|---|")
    shares = []
    for package, folder in MIGRATIONS.items():
        counts = measure(source_of(package) / folder)
        plain, blocks = (f"{counts[k, 'understood']} of {counts[k]}" for k in ("plain", "do"))
        print(f"| {package.replace('==', ' ')} | {plain} | {blocks} | {counts['missing']} |")
        shares.append(counts["plain", "understood"] / counts["plain"])
    return min(shares) < 0.97


if __name__ == "__main__":
    sys.exit(main())
