"""Writing a file whole or not at all."""

import os
import tempfile
from pathlib import Path

from lindley_sym.errors import InputError


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` by `content` in one step, so that a failure leaves what was there."""
    target = Path(path)
    data = content.encode() if isinstance(content, str) else content
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device is written to, never replaced.
            return
        target = target.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lindley-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
