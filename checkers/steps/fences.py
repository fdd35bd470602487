"""Finds the plan in a model's reply."""

import re

from ...spec.errors import CannotCheck

# On a line of its own; or opening at the end of a sentence, or closing straight after the JSON.
_FENCE = re.compile(
    r"(?:^[ \t]*|(?<=[}\]])(?=```\r?$)|(?<=: )(?=```(?:json|yaml)\r?$))(`{3,}|~{3,})([^`\n]*)\n",
    re.MULTILINE,
)
_LANGUAGES = ("", "json", "jsonc", "json5", "yaml", "yml")
_STARTS_AS_YAML = re.compile(r"^(steps|tasks):[ \t]*(#.*)?\s+- +\w+:", re.MULTILINE)


def plan_span(text: str, name: str) -> tuple[int, int]:
    """Where the plan is: in the fence that holds JSON or YAML, or else everywhere."""
    fences = list(_FENCE.finditer(text + "\n")) if "```" in text or "~~~" in text else []
    if fences and fences[0][0][0] == " " and _STARTS_AS_YAML.search(text, 0, fences[0].start()):
        fences = []  # they are in a string of the plan itself
    bodies, opening = [], None
    for fence in fences:
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and fence.start(1) - fence.start() < _deepest(opening):
            if opening[2].strip().lower().partition(" ")[0] in _LANGUAGES:
                bodies.append((opening.end(), fence.start()))
            opening = None
    if opening is not None and not bodies:
        raise CannotCheck(f"{name}: a Markdown fence is never closed; was the reply cut off?")
    if len(bodies) > 1:
        bodies = [(a, b) for a, b in bodies if re.search(r"steps|task", text[a:b])] or bodies
    if len(bodies) > 1:
        raise CannotCheck(f"{name}: {len(bodies)} Markdown fences could be the plan; keep one")
    return bodies[0] if bodies else (0, len(text))


def _deepest(opening: re.Match[str]) -> int:
    """A fence that is indented this far is part of the text inside."""
    return opening.start(1) - opening.start() + 4
