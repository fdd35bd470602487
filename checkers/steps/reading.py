"""Finds the plan in a model's reply."""

import re

from ...spec.errors import CannotCheck
from .documents import MOST_BYTES, UNFENCED, Document, JsonDocument
from .yaml_documents import YamlDocument

# On a line of its own; or opening at the end of a sentence, or closing straight after the JSON.
_FENCE = re.compile(
    r"(?:^[ \t]*|(?<=[}\]])(?=```\r?$)|(?<=: )(?=```(?:json|yaml)\r?$))(`{3,}|~{3,})([^`\n]*)\n",
    re.MULTILINE,
)
_LANGUAGES = ("", "json", "jsonc", "json5", "yaml", "yml")
_STARTS_AS_YAML = re.compile(r"^(steps|tasks):[ \t]*(#.*)?\s+- +\w+:", re.MULTILINE)
_JSON_PLAN = re.compile(r'^\{\s*"steps"', re.MULTILINE)


def read_document(text: str, name: str) -> Document:
    if len(text) > MOST_BYTES:
        raise CannotCheck(f"{name}: larger than the limit of {MOST_BYTES:,} characters")
    start, end = _plan_span(text, name)
    start = end - len(text[start:end].removeprefix("\ufeff"))
    if not (body := text[start:end].lstrip()):
        raise CannotCheck(f"{name}: the plan is empty")
    suffix = name.lower().rpartition(".")[2]
    if suffix not in ("yaml", "yml") and body[0] in "[{":
        return JsonDocument(text, name, end - len(body), end)
    if suffix not in ("yaml", "yml") and body[0] not in "#-" and _JSON_PLAN.search(body):
        raise Document(text, name).error(end - len(body), UNFENCED)
    return YamlDocument(text, name, start, end)


def _plan_span(text: str, name: str) -> tuple[int, int]:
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
