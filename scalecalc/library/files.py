"""Versioned JSON files, written so that no crash, full disk or second copy can damage one."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from scalecalc.errors import InputError

T = TypeVar("T")

VERSION = 2
MAX_BYTES = 5_000_000
PATIENCE = 5.0  # seconds to wait for another copy of the app, whose saves take milliseconds
RETRY_AFTER = 0.002  # seconds
BUSY = "another program is using it"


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
    path = Path(os.path.realpath(path))  # write through a link, not over it
    # Never a name used before: a killed save can leave its draft linked to the finished file.
    draft = path.parent / f".{os.urandom(8).hex()}.draft"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            _replace(draft, path)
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


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """One copy of the app at a time changes `folder`. The system frees a killed one's lock."""
    from filelock import FileLock, Timeout  # slow to import, and start-up saves nothing

    folder.mkdir(parents=True, exist_ok=True)
    try:
        turn = FileLock(folder / ".lock").acquire(PATIENCE, poll_interval=RETRY_AFTER)
    except Timeout as error:
        raise TimeoutError(BUSY) from error
    with turn:
        for draft in folder.glob(".*.draft"):  # of a copy that was killed
            draft.unlink(missing_ok=True)
        yield


def _replace(source: Path, target: Path) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    if sys.platform == "win32" and target.is_file():
        _replace_between_readers(source, target)
    else:
        source.replace(target)


def _replace_between_readers(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while anyone reads it."""
    give_up = time.monotonic() + PATIENCE
    while time.monotonic() < give_up:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(RETRY_AFTER)
    raise TimeoutError(BUSY)


class Format(NamedTuple, Generic[T]):
    """A kind of file: `{"scalecalc": kind, "version": 2, kind: content}`."""

    kind: str
    content: Any  # the type of T
    from_version_1: Callable[[Any], Any] = lambda content: content

    def encode(self, content: T) -> bytes:
        document = {"scalecalc": self.kind, "version": VERSION, self.kind: content}
        try:
            data = msgspec.json.format(msgspec.json.encode(document, enc_hook=float)) + b"\n"
        except UnicodeError as error:
            raise InputError("A file's name has characters that cannot be saved.") from error
        if len(data) > MAX_BYTES:
            raise InputError(f"This would be over 5 MB, too large for a {self.kind} file.")
        return data

    def write(self, path: Path, content: T) -> None:
        save_file(path, self.encode(content))

    def read(self, path: Path) -> T:
        import json  # most commands read no file

        with explaining("open", path), path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path.name} is over 5 MB, too large for a {self.kind} file.")
        try:
            document = json.loads(data)
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                f"{path.name} is damaged{where}, or is not a {self.kind} file."
            ) from error
        if not isinstance(document, dict) or document.get("scalecalc") != self.kind:
            raise InputError(f"{path.name} is not a scalecalc {self.kind} file.")
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"{path.name} was saved by a newer scalecalc. Update to open it.")
        try:
            if version not in (1, VERSION):
                raise msgspec.ValidationError("It has no version number")
            stored = document.get(self.kind)
            stored = self.from_version_1(stored) if version == 1 else stored
            content: T = msgspec.convert(stored, self.content)
            msgspec.json.encode(content)  # JSON can hold text that could not be saved again
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            raise InputError(f"{path.name} is damaged: {str(error).rstrip('.')}.") from error
        return content
