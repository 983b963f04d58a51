"""Replacing files whole, with their permissions as they were."""

import contextlib
import os
import shutil
from pathlib import Path


def is_read_only(path: Path) -> bool:
    """Whether a file is protected from writing. The mode counts even for root, who could ignore it."""
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def write_all(files: dict[Path, bytes], like: Path | None = None) -> None:
    """Write every file beside its place, then move them in: a full disk or a crash leaves no half of one.

    A file that is new is no more public than `like`.
    """
    new_mode = like.stat().st_mode & 0o666 if like else 0o666
    changed = {
        path.resolve(): data for path, data in files.items() if not path.exists() or path.read_bytes() != data
    }
    for path in changed:
        if path.exists() and is_read_only(path):
            raise PermissionError(f"{path} is read-only. Make it writable to have it brought up to date")
    drafts = {path: path.with_name(f".{os.getpid()}-{i}.tmp") for i, path in enumerate(changed)}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600 if path.exists() else new_mode | 0o600)
            if path.exists():
                _copy_permissions(path, draft)
            draft.write_bytes(changed[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):  # a member may set the group, but only root the owner
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
    shutil.copystat(source, target)
