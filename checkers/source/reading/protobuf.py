"""Spells out a module that protoc generated, whose classes otherwise appear only when it runs."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from keyword import iskeyword
from pathlib import Path
from typing import TypeGuard

_SERIALIZED = re.compile(
    rb"(?:AddSerializedFile\(|serialized_pb=(?:_b\()?)\s*b?('(?:[^'\\]|\\.)*+')"
)
_HEAD = ["from enum import IntEnum", "from google.protobuf.message import Message"]
# The fields of descriptor.proto that hold the enums and the messages of a file, and of a message.
_IN_FILE, _IN_MESSAGE = (5, 4), (4, 3)
_NAME, _VALUES, _NUMBER = 1, 2, 2

Fields = dict[int, list[bytes]]


def spelt_out(location: str, data: bytes) -> bytes:
    """From the descriptor in the module, or else from the stub beside it."""
    if serialized := _SERIALIZED.search(data):
        with suppress(SyntaxError, ValueError, LookupError, RecursionError):
            descriptor = ast.literal_eval(f"b{serialized[1].decode()}")
            return "\n".join([*_HEAD, *_body(_fields(descriptor), *_IN_FILE), ""]).encode()
    with suppress(OSError, SyntaxError, ValueError):
        stub = ast.parse(Path(f"{location}i").read_bytes())
        return "\n".join([*_HEAD, *_stub_body(stub.body), ""]).encode()
    return data


def _body(fields: Fields, enums: int, messages: int) -> Iterator[str]:
    for enum in map(_fields, fields.get(enums, ())):
        values = map(_fields, enum.get(_VALUES, ()))
        yield from _enum(_name(enum), {_name(each): _number(each) for each in values})
    for message in map(_fields, fields.get(messages, ())):
        yield from _class(_name(message), "Message", _body(message, *_IN_MESSAGE))


def _stub_body(statements: list[ast.stmt]) -> Iterator[str]:
    """A stub has no numbers, so the members are given values that no code can name."""
    for owner in (each for each in statements if isinstance(each, ast.ClassDef)):
        if any("EnumTypeWrapper" in ast.unparse(each) for each in owner.keywords):
            declared = (each.target for each in statements if _is_of_type(each, owner.name))
            yield from _enum(owner.name, {ast.unparse(each): "object()" for each in declared})
        else:
            yield from _class(owner.name, "Message", _stub_body(owner.body))


def _is_of_type(statement: ast.stmt, name: str) -> TypeGuard[ast.AnnAssign]:
    if not isinstance(statement, ast.AnnAssign) or not ast.unparse(statement.target).isupper():
        return False
    return name in ast.unparse(statement.annotation).split(".")


def _enum(name: str, members: dict[str, str]) -> Iterator[str]:
    """As in C++, each member is also a name beside its enum."""
    yield from _class(name, "IntEnum", (f"{member} = {members[member]}" for member in members))
    yield from (f"{member} = {name}.{member}" for member in members)


def _class(name: str, base: str, body: Iterator[str]) -> Iterator[str]:
    yield f"class {name}({base}):"
    yield from (f"    {line}" for line in list(body) or ["pass"])


def _name(fields: Fields) -> str:
    if not (name := fields[_NAME][0].decode()).isidentifier():
        raise ValueError(name)
    return f"{name}_" if iskeyword(name) else name


def _number(fields: Fields) -> str:
    number, _ = _varint(fields.get(_NUMBER, [b"\0"])[0], 0)
    return str(number - (1 << 64) if number >> 63 else number)


def _fields(message: bytes) -> Fields:
    """The bytes of each field. A descriptor has only varints and fields that state their length."""
    fields: Fields = {}
    at = 0
    while at < len(message):
        tag, start = _varint(message, at)
        length, at = _varint(message, start)
        if tag & 7 == 2:
            start, at = at, at + length
        fields.setdefault(tag >> 3, []).append(message[start:at])
    return fields


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for at in range(start, start + 10):
        number |= (data[at] & 0x7F) << 7 * (at - start)
        if data[at] < 0x80:
            return number, at + 1
    raise ValueError("the varint is too long")
