"""Versioned JSON files, written so that no crash, full disk or second copy can damage one."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from scalecalc.core.errors import InputError

T = TypeVar("T")

VERSION = 1
MAX_BYTES = 5_000_000


@contextmanager
def explaining(action: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into a sentence."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Could not {action} {path.name}: {error.strerror or error}.") from error


def write_whole(path: Path, content: bytes, overwrite: bool = True) -> None:
    """Afterwards `path` holds all of `content`, or just what it held before.

    Without `overwrite`, an existing file raises FileExistsError, even if it appears meanwhile.
    """
    path = path.resolve()  # write through a link, not over it
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path)
        else:
            move_without_replacing(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def save_file(path: Path, content: bytes) -> None:
    with explaining("save", path):
        write_whole(path, content)


def move_without_replacing(source: Path, target: Path) -> None:
    if os.name == "nt":
        source.rename(target)  # on Windows this never replaces
        return
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links, such as FAT
        target.touch(exist_ok=False)
        source.replace(target)
    else:
        source.unlink()


class Format(NamedTuple, Generic[T]):
    """A kind of file: `{"scalecalc": kind, "version": 1, kind: content}`."""

    kind: str
    content: Any  # the type of T

    def encode(self, content: T) -> bytes:
        document = {"scalecalc": self.kind, "version": VERSION, self.kind: content}
        return msgspec.json.format(msgspec.json.encode(document)) + b"\n"

    def write(self, path: Path, content: T) -> None:
        save_file(path, self.encode(content))

    def read(self, path: Path) -> T:
        with explaining("open", path), path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path.name} is over 5 MB, too large for a {self.kind} file.")
        try:
            document = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path.name} is damaged, or is not a {self.kind} file.") from error
        if not isinstance(document, dict) or document.get("scalecalc") != self.kind:
            raise InputError(f"{path.name} is not a scalecalc {self.kind} file.")
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"{path.name} was saved by a newer scalecalc. Update to open it.")
        try:
            if version != VERSION:
                raise msgspec.ValidationError("It has no version number")
            content: T = msgspec.convert(document.get(self.kind), self.content)
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            raise InputError(f"{path.name} is damaged: {str(error).rstrip('.')}.") from error
        return content
