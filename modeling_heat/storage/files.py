"""Writing files so that nothing is lost: not the input, not an older file, and not one that appears meanwhile."""

import glob
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import HeatError

FileName = str | os.PathLike[str]
Content = str | bytes | Callable[[Path], object]  # text (as UTF-8), bytes, or a function that writes to a given path
Overwrite = bool | Collection[Path]  # whether existing files may be replaced, or which of them


def write_files(
    contents: Mapping[Path, Content], *, overwrite: Overwrite = False, inputs: Iterable[FileName] = ()
) -> None:
    """Write each file under a hidden name, in order, and only then give them all their own names.

    Missing folders are made. A replaced file keeps its permissions, and a link stays a link.

    Raises:
        HeatError: For what `check_outputs` refuses, and for a file that appeared while these were written.
        OSError: For a failed write, such as on a full disk. It names the user's file.
    """
    check_outputs(contents, overwrite=overwrite, inputs=inputs)
    with ExitStack() as stack:
        drafts = {}
        for path, content in contents.items():
            with errors_naming(path):
                if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced by a file
                    _fill(path, content)
                    continue
                drafts[path] = draft = stack.enter_context(_draft_of(path))
                _fill(draft, content)
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
        for path in drafts:
            _refuse_existing(path, overwrite)
        for path, draft in drafts.items():
            with errors_naming(path):
                _put_in_place(draft, _real(path), _may_replace(path, overwrite))


def check_outputs(paths: Iterable[Path], *, overwrite: Overwrite = False, inputs: Iterable[FileName] = ()) -> None:
    """Refuse names that cannot be written, or that would destroy something. Call it before any long work."""
    sources, seen = [source for source in inputs if os.path.exists(source)], set()
    for path in paths:
        real = _real(path)
        if os.path.isfile(real) and any(map(real.samefile, sources)):
            raise HeatError(f"{path} is the input, which is never overwritten. Choose another name.")
        if real in seen:
            raise HeatError(f"Two of the files to write are both {path}. Give them different names.")
        seen.add(real)
        if os.path.isdir(real):
            raise HeatError(f"{path} is a folder. Give the name of a file.")
        _refuse_existing(path, overwrite)
        if os.path.isfile(path) or not os.path.exists(path):
            _try_writing(path)


def _real(path: Path) -> Path:
    """Where a name leads, through links and `..`, also when some of its folders are still to be made."""
    return Path(os.path.realpath(path))


def _may_replace(path: Path, overwrite: Overwrite) -> bool:
    return path in overwrite if isinstance(overwrite, Collection) else bool(overwrite)


def _refuse_existing(path: Path, overwrite: Overwrite) -> None:
    if os.path.lexists(_real(path)) and not _may_replace(path, overwrite):
        raise HeatError(f"{path} already exists.", flags="Choose another name, or pass --overwrite.")


def _try_writing(path: Path) -> None:
    folder = next(filter(os.path.exists, _real(path).parents))
    if not folder.is_dir():
        raise HeatError(f"{folder} is a file, so {path} cannot be inside it. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as trial:
            Path(trial, path.name).touch()
    except OSError as error:
        raise HeatError(f"{path} cannot be written ({error.strerror}). Choose another name or folder.") from error


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Raise the system's errors with the user's name for the file, and not a hidden one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from error


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """An empty file with the same ending, in a private folder beside it. Drafts that killed runs left are removed."""
    from filelock import FileLock  # slow to import, and prediction needs none

    folder, prefix, name = _real(path).parent, f".{path.name[:50]}.writing-", f"draft{path.suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(f"{glob.escape(prefix)}*/{glob.escape(name)}"):
        with suppress(OSError), FileLock(old.parent / "lock", blocking=False):  # its `Timeout` is an OSError
            shutil.rmtree(old.parent)
    private = tempfile.TemporaryDirectory(prefix=prefix, dir=folder, ignore_cleanup_errors=True)
    with private, FileLock(Path(private.name, "lock")):
        (draft := Path(private.name, name)).touch()
        yield draft


def _fill(path: Path, content: Content) -> None:
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def _put_in_place(draft: Path, target: Path, may_replace: bool) -> None:
    if not may_replace:
        try:
            return os.link(draft, target)  # unlike a rename, it fails if the name was taken a moment ago
        except OSError:  # the name is taken, or the file system has no hard links
            target.touch(exist_ok=False)
    elif target.exists():
        shutil.copymode(target, draft)
        with suppress(PermissionError, AttributeError):  # only some users may, and not on Windows
            os.chown(draft, -1, target.stat().st_gid)
            os.chown(draft, target.stat().st_uid, -1)
    draft.replace(target)
