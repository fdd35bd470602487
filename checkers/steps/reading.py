"""Finds the plan in a file, a folder or a model's reply."""

import re
from pathlib import Path
from unicodedata import normalize

from ...core.files import read_text
from ...spec.errors import CannotCheck
from .documents import MOST_BYTES, Document, Folder, refuse_lfs_pointer
from .json_documents import OPENINGS, UNFENCED, JsonDocument
from .yaml_documents import NotYaml, YamlDocument

# On a line of its own; or opening at the end of a sentence, or closing straight after the JSON.
_FENCE = re.compile(
    r"(?:^[ \t]*|(?<=[}\]])(?=```\r?$)|(?<=: )(?=```(?:json|yaml)\r?$))(`{3,}|~{3,})([^`\n]*)\n",
    re.MULTILINE,
)
_NO_PLAN = "holds no plan in JSON or YAML, and no Markdown checklist"
_LANGUAGES = ("", "json", "jsonc", "jsonl", "json5", "yaml", "yml")
_STARTS_AS_YAML = re.compile(r"^(steps|tasks):[ \t]*(#.*)?\s+- +\w+:", re.MULTILINE)
_JSON_PLAN = re.compile(r'^\{\s*"steps"', re.MULTILINE)
_YAML_KEY = re.compile(r"^ *(steps|tasks|task_nodes|phases) *:", re.MULTILINE)
_CHECKBOX = re.compile(r"^[ \t>]*([-*+]|\d+[.)])[ \t]*\[.{0,3}\]", re.MULTILINE)
_OUR_PLAN = re.compile(r"""^[ \t{]*"?steps"?[ \t]*:""", re.MULTILINE)


def read_path(path: Path) -> Document:
    name = str(path)
    if not path.is_dir():
        return read_document(read_text(path, most_bytes=MOST_BYTES), name)
    files = []
    for file in sorted(path.glob("[!.]*.json"), key=lambda each: (len(each.name), each.name)):
        text = read_text(file, most_bytes=MOST_BYTES)
        if file.stem.isdigit() or '"subject"' in text:
            files.append(read_document(text, str(file)))
    if not files:
        raise CannotCheck(f"{name}: this folder has no Claude Code tasks (1.json); name a file")
    return Folder(files, name)


def read_document(text: str, name: str) -> Document:
    if len(text) > MOST_BYTES:
        raise CannotCheck(f"{name}: larger than the limit of {MOST_BYTES:,} characters")
    refuse_lfs_pointer(text, name)
    is_yaml = name.lower().endswith((".yaml", ".yml"))
    if not is_yaml and (checklist := _checklist(text, name)):
        return checklist
    start, end = _plan_span(text, name)
    start = end - len(text[start:end].removeprefix("\ufeff"))
    if not (body := text[start:end].lstrip()):
        raise CannotCheck(f"{name}: the plan is empty")
    if not is_yaml and body.startswith(OPENINGS):
        return JsonDocument(text, name, end - len(body), end)
    if not is_yaml and body[0] not in "#-" and _JSON_PLAN.search(body):
        raise Document(text, name).error(end - len(body), UNFENCED)
    try:
        return YamlDocument(text, name, start, end)
    except NotYaml:
        if is_yaml or _YAML_KEY.search(body):
            raise
        raise CannotCheck(f"{name}: {_NO_PLAN}") from None


def _checklist(text: str, name: str) -> Document | None:
    """None if it has no boxes, or if they stand beside a plan or in its strings."""
    text = re.sub(r"\r\n?", "\n", normalize("NFKC", text.removeprefix("\ufeff")))
    if not _CHECKBOX.search(text):
        return None
    from .markdown_documents import Checklist

    is_yaml = _STARTS_AS_YAML.search(text) and not _FENCE.search(text)
    if is_yaml or not (checklist := Checklist(text, name)).data:
        return None
    if not (_OUR_PLAN.search(text) and re.search(r"\beffect\b", text)):
        return checklist
    if any(re.match(r"\W*(T\d|\d+\.)", box["text"]) for box in checklist.data):
        raise CannotCheck(f"{name}: holds both a checklist of tasks and a step plan; keep one")
    return None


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
        bodies = [(a, b) for a, b in bodies if re.search(r"steps|task", text[a:b])]
        if not bodies:
            raise CannotCheck(f"{name}: {_NO_PLAN}")
    if len(bodies) > 1:
        raise CannotCheck(f"{name}: {len(bodies)} Markdown fences could be the plan; keep one")
    return bodies[0] if bodies else (0, len(text))


def _deepest(opening: re.Match[str]) -> int:
    """A fence that is indented this far is part of the text inside."""
    return opening.start(1) - opening.start() + 4
