"""The user's standing list of clusters."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from scalecalc.core.errors import InputError
from scalecalc.core.hardware import Cluster
from scalecalc.core.names import unused_name
from scalecalc.library import catalogue
from scalecalc.library.files import Format, explaining

MAX_ROWS = 500
GPU_TABLE: Format[tuple[Cluster, ...]] = Format("gpus", tuple[Cluster, ...])

_ABANDONED_AFTER = 2.0  # seconds; a change holds the lock for milliseconds


class GpuTable:
    """Each change is made to the file as it is now, so two copies of the app keep each other's."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def rows(self) -> tuple[Cluster, ...]:
        return GPU_TABLE.read(self.path) if self.path.exists() else first_rows()

    def add(self, row: Cluster, index: int = MAX_ROWS) -> Cluster:
        """Add a row, under a numbered name if its own is taken, and return it."""
        with self._editing() as rows:
            if len(rows) >= MAX_ROWS:
                raise InputError(f"The table holds up to {MAX_ROWS} GPUs.")
            name = unused_name(row.gpu.name, [other.gpu.name for other in rows])
            row = replace(row, gpu=replace(row.gpu, name=name))
            rows.insert(index, row)
        return row

    def update(self, name: str, edit: Callable[[Cluster], Cluster]) -> Cluster:
        with self._editing() as rows:
            names = [row.gpu.name for row in rows]
            if name not in names:
                raise InputError(f"{name} is no longer in the table.")
            index = names.index(name)
            row = rows[index] = edit(rows[index])
            if row.gpu.name != name and row.gpu.name in names:
                raise InputError(f"The table already has a GPU called {row.gpu.name}.")
        return row

    def delete(self, name: str) -> None:
        with self._editing() as rows:
            rows[:] = [row for row in rows if row.gpu.name != name]

    @contextmanager
    def _editing(self) -> Iterator[list[Cluster]]:
        """A damaged or newer file fails to read here, and so is never written over."""
        with explaining("save", self.path), _locked(self.path.with_suffix(".lock")):
            rows = list(self.rows())
            yield rows
            GPU_TABLE.write(self.path, tuple(rows))


def first_rows() -> tuple[Cluster, ...]:
    return tuple(Cluster(gpu) for gpu in catalogue.gpus()[: catalogue.FIRST_ROWS])


def as_built_in(row: Cluster) -> Cluster:
    """The row with its built-in figures again, under its present name."""
    if not (gpu := catalogue.gpu_by_key(row.gpu.key)):
        raise InputError(f"{row.gpu.name} has no built-in figures to go back to.")
    return Cluster(replace(gpu, name=row.gpu.name))


@contextmanager
def _locked(lock: Path) -> Iterator[None]:
    lock.parent.mkdir(parents=True, exist_ok=True)
    while True:
        try:
            lock.touch(exist_ok=False)
            break
        except FileExistsError:
            with suppress(FileNotFoundError):
                if abs(time.time() - lock.stat().st_mtime) > _ABANDONED_AFTER:
                    lock.unlink()
            time.sleep(0.005)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)
