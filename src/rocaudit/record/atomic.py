"""Making a folder, a file or a set of files appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rocaudit.errors import InputError, quoted
from rocaudit.record.files import entries

# Its fixed name makes it a lock, so that one writer cannot write over another.
_STAGING = ".rocaudit-writing"


def write_folder(out: Path, contents: Mapping[str, bytes]) -> None:
    """Put these files at `out`, in place of those that are there, which the caller has found replaceable."""
    target = out.resolve()
    new_parents = [parent for parent in target.parents if not parent.exists()]
    try:
        if target.exists():
            # The folder itself stays: it may be a mount point or the working directory, or have its own permissions.
            replace_files(target, {}, contents, dropped=[entry.name for entry in entries(target)])
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            _create(target, contents)
    except BaseException as error:
        for parent in new_parents:
            with suppress(OSError):
                parent.rmdir()
        if isinstance(error, OSError):
            raise _unwritten(out, error) from None
        raise


def _create(target: Path, contents: Mapping[str, bytes]) -> None:
    staging = _beside(target)
    try:
        _write_all(staging, contents)
        staging.rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def write_file(out: Path, content: bytes) -> None:
    staging = _beside(out)
    try:
        _write(staging, content)
        staging.replace(out)
    except OSError as error:
        raise _unwritten(out, error) from None
    finally:
        with suppress(OSError):
            staging.unlink()


def _beside(path: Path) -> Path:
    """Not from `tempfile`, whose private permissions would survive the rename and shut colleagues out."""
    return path.with_name(f".rocaudit-{secrets.token_hex(8)}")


def replace_files(
    folder: Path, before: Mapping[str, bytes], after: Mapping[str, bytes], dropped: Iterable[str] = ()
) -> None:
    """Write all of `after` and delete `dropped`, or do nothing. The folder must still hold `before`."""
    staging = folder / _STAGING
    try:
        staging.mkdir()
    except FileExistsError:
        raise InputError(
            f"{quoted([staging])} exists, so someone is writing or signing now, or was cut off.",
            "Wait, or move any files in its 'old' folder back and delete it.",
        ) from None
    except OSError as error:
        raise _unwritten(folder, error) from None
    try:
        _replace_through(staging, before, after, dropped)
    except OSError as error:
        raise _unwritten(folder, error) from None


def _replace_through(
    staging: Path, before: Mapping[str, bytes], after: Mapping[str, bytes], dropped: Iterable[str]
) -> None:
    folder, old, new = staging.parent, staging / "old", staging / "new"
    begun: list[tuple[Path, Path]] = []
    try:
        if any((folder / name).read_bytes() != content for name, content in before.items()):
            raise InputError(f"{quoted([folder])} changed meanwhile, so nothing was written.", "Try again.")
        old.mkdir()
        _write_all(new, after)
        for name in after.keys() & before.keys():
            shutil.copymode(folder / name, new / name)
        arriving = dict.fromkeys(Path(name).parts[0] for name in after)
        # All the old files go before a new one comes, so that the folder never holds some of each.
        moves = [(folder / name, old / name) for name in {*dropped, *arriving} if os.path.lexists(folder / name)]
        for source, destination in (*moves, *((new / name, folder / name) for name in arriving)):
            begun.append((source, destination))
            source.rename(destination)
        begun.clear()
    finally:
        # If this fails too, the earlier files stay in the staging folder rather than be deleted.
        for source, destination in reversed(begun):
            if not os.path.lexists(source):
                destination.replace(source)
        shutil.rmtree(staging, ignore_errors=True)


def _write_all(folder: Path, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _write(folder / name, content)


def _write(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _unwritten(out: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {quoted([out])}: {error.strerror}.", "Nothing was changed. Check the disk and the path."
    )
