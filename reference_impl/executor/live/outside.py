"""File and HTTP probes, which reach only what the user has allowed."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from glob import escape, iglob
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit, urlunsplit

from ....spec.steps import FileProbe, HttpProbe
from ..ports import Answer
from .file_contents import shortfall

HTTP_SECONDS = 30
MOST_REDIRECTS = 5
MOST_BODY_BYTES = 10_000_000
_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)


class Forbidden(Exception):
    """The probe may not be asked. The message is a clause that says why."""


@dataclass(frozen=True, slots=True)
class OutsideWorld:
    folders: Sequence[Path]  # resolved
    hosts: Sequence[str]  # `host` for any of its ports, or `host:port`

    def permitted_path(self, text: str) -> Path:
        text = text.removeprefix("file://")
        if "://" in text or "\0" in text:
            raise Forbidden(f"{text} is not a local file")
        return self._inside(Path(text.replace("\\", "/")).expanduser())

    def matches(self, text: str) -> list[Path]:
        path = self.permitted_path(text)
        found = iglob(escape(str(path)).replace("[*]", "*"), recursive=True)
        return [each for each in map(self._inside, map(Path, found)) if each.exists()]

    def inspect(self, probe: FileProbe) -> Answer:
        """Some file must match, and each that does must fit."""
        if not (paths := self.matches(probe.file)):
            return Answer(False, f"there is no {probe.file}")
        faults = (f"{path.name} {why}" for path in paths if (why := shortfall(path, probe)))
        fault = next(faults, "")
        return Answer(not fault, fault)

    def permitted_url(self, url: str) -> SplitResult:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port or _PORTS.get(parts.scheme)
        except ValueError:
            raise Forbidden("its URL is not valid") from None
        if parts.scheme not in _PORTS or not host or re.search(r"[\\\s]", parts.netloc):
            raise Forbidden("its URL does not start with http:// or https:// and a host")
        name = f"[{host}]" if ":" in host else host
        if not {host, name, f"{name}:{port}"} & {each.lower() for each in self.hosts}:
            raise Forbidden(f"it would reach {name}:{port}, which no --allow-host names")
        return parts

    def fetch(self, probe: HttpProbe) -> Answer:
        """Goes straight to the host: a proxy would be one that nobody allowed."""
        url, method = probe.http, probe.method.upper()
        if method not in ("GET", "HEAD"):
            raise Forbidden(f"it would send {method}")
        for _ in range(MOST_REDIRECTS + 1):
            status, location, body = _request(self.permitted_url(url), method)
            if status == probe.status or status not in _REDIRECTS or not location:
                return _judge(probe, status, body)
            url = urljoin(url, location)
        raise Forbidden(f"it is redirected more than {MOST_REDIRECTS} times")

    def _inside(self, path: Path) -> Path:
        resolved = path.resolve()  # through links, so that none leads out
        if not any(resolved.is_relative_to(folder) for folder in self.folders):
            raise Forbidden(f"{path} is outside the folders that --allow-folder names")
        return resolved


def _request(url: SplitResult, method: str) -> tuple[int, str | None, bytes]:
    kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
    target = quote(urlunsplit(("", "", url.path or "/", url.query, "")), safe="%/?&=+:@,;$!*'()[]")
    headers = {"User-Agent": "plangate"}
    if url.username:
        credentials = f"{unquote(url.username)}:{unquote(url.password or '')}".encode()
        headers["Authorization"] = f"Basic {b64encode(credentials).decode()}"
    port = url.port or _PORTS[url.scheme]
    with closing(kind(url.hostname or "", port, timeout=HTTP_SECONDS)) as connection:
        connection.request(method, target, headers=headers)
        with connection.getresponse() as reply:
            return reply.status, reply.getheader("Location"), reply.read(MOST_BODY_BYTES + 1)


def _judge(probe: HttpProbe, status: int, body: bytes) -> Answer:
    if status != probe.status:
        if status >= 500 or status in (401, 408, 429):  # these say nothing of what was asked about
            raise ConnectionError(f"the server answered {status}")
        return Answer(False, f"the status was {status}, not {probe.status}")
    if len(body) > MOST_BODY_BYTES and (probe.contains or probe.equals is not None):
        raise Forbidden(f"the reply is longer than the limit of {MOST_BODY_BYTES:,} bytes")
    if probe.contains and probe.contains not in body.decode(errors="replace"):
        return Answer(False, f"the reply does not contain {probe.contains!r}")
    if probe.equals is not None and _as_json(body) != probe.equals:
        return Answer(False, f"the reply is not {json.dumps(probe.equals)}")
    return Answer(True)


def _as_json(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return body.decode(errors="replace").strip()
