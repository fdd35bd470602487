"""Installs the pre-push hook, beside whatever hook is already there."""

import re
import shlex
import sys
from pathlib import Path

from ..spec.errors import CannotCheck
from .git import git

_BEGIN, _END = "# >>> plangate", "# <<< plangate"
_OURS = re.compile(f"^{_BEGIN}\n.*?^{_END}\n", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(r"#!.*[/ ](ba|da|z|k)?sh\b.*\n")
_EARLIER = "pre-push.before-plangate"
_CHAIN = f'#!/bin/sh\nexec "$(dirname "$0")/{_EARLIER}" "$@"\n'

# git lists the refs on standard input once, so they are handed on to the rest of the hook.
_BLOCK = """{begin}
plangate_refs=$(cat)
plangate_program={program}
[ -x "$plangate_program" ] || plangate_program=plangate
printf '%s\\n' "$plangate_refs" | "$plangate_program" pre-push{config} || exit
if [ -n "$plangate_refs" ]; then exec <<PLANGATE
$plangate_refs
PLANGATE
fi
{end}
"""


def install_hook(project: Path) -> Path:
    """A shell hook gains a block and keeps its name, which managers such as husky go by.

    Any other hook is moved aside and called after plangate.
    """
    top = Path(git(project, "rev-parse", "--show-toplevel"))
    hook = top / git(top, "rev-parse", "--git-path", "hooks") / "pre-push"
    folder = project.resolve().relative_to(top.resolve())
    block = _BLOCK.format(
        begin=_BEGIN,
        end=_END,
        program=shlex.quote(str(Path(sys.argv[0]).absolute())),
        config=f" --project {shlex.quote(str(folder))}" if folder.parts else "",
    )
    try:
        hook.parent.mkdir(parents=True, exist_ok=True)
        shebang, _, rest = _script_to_extend(hook).partition("\n")
        text = f"{shebang}\n{block}{_OURS.sub('', rest)}"
        hook.write_bytes(text.encode(errors="surrogateescape"))
        hook.chmod(hook.stat().st_mode | 0o111)
    except OSError as error:
        raise CannotCheck(f"{hook}: {error.strerror}") from None
    return hook


def _script_to_extend(hook: Path) -> str:
    if not hook.is_symlink():
        if not hook.exists():
            return "#!/bin/sh\n"
        if not hook.stat().st_mode & 0o111:
            raise CannotCheck(
                f"{hook} is switched off, as it is not executable; move it away first"
            )
        text = hook.read_bytes().decode(errors="surrogateescape")
        if _SHELL.match(text):
            return text
    earlier = hook.with_name(_EARLIER)
    if earlier.exists() or earlier.is_symlink():
        raise CannotCheck(f"{hook} would replace {earlier}; remove one of them first")
    hook.rename(earlier)
    return _CHAIN
