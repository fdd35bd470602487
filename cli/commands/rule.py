"""`plangate rule`."""

from textwrap import fill, indent

import click

from ...core.rules import catalogue, rule_named


@click.command()
@click.argument("name", required=False)
def rule(name: str | None) -> None:
    """Explain the rule NAME, or list all rules."""
    if name is None:
        for each in catalogue().values():
            click.echo(f"{each.name:22} {', '.join(each.examples):14} {each.fires}")
        return
    found = rule_named(name)
    click.echo(f"{found.name} ({found.severity})\n\n{fill(found.fires)}\n\n{fill(found.why)}")
    for command, example in found.examples.items():
        for label, text in (("Bad", example.bad), ("Good", example.good)):
            click.echo(f"\n{label}, in plangate {command}:\n{indent(text.strip(), '    ')}")
