"""Replies kept on disk, one small file each, so that a long run resumes where it stopped."""

import hashlib
import json
import warnings
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, check_format, read_json, write_json

FORMAT, VERSION = "bayestom-reply", 1
_MAX_BYTES = 10_000_000


class ReplyCache:
    """Maps a request to its reply. Only a hash of the request is stored, never the prompt.

    Args:
        folder: Where the files go; `None` keeps replies in memory alone.
    """

    def __init__(self, folder: PathLike | None) -> None:
        self.folder = None if folder is None else Path(folder)
        self._recent: dict[str, Any] = {}
        self._writable = True

    @staticmethod
    def key(*request: object) -> str:
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()

    def get(self, key: str, kind: type) -> Any:
        """The stored reply, or `None`. A damaged file counts as absent, so its reply is made again."""
        if key in self._recent or self.folder is None:
            return self._recent.get(key)
        path = self.folder / key[:2] / f"{key}.json"
        try:
            document = read_json(path, max_bytes=_MAX_BYTES)
            check_format(document, FORMAT, VERSION, path)
        except BayestomError:
            return None
        if not isinstance(document.get("reply"), kind):
            return None
        return self._recent.setdefault(key, document["reply"])

    def put(self, key: str, reply: str | float) -> None:
        self._recent[key] = reply
        if self.folder is None or not self._writable:
            return
        try:
            write_json(
                self.folder / key[:2] / f"{key}.json", {"format": FORMAT, "version": VERSION, "reply": reply}
            )
        except BayestomError as error:
            self._writable = False
            warnings.warn(f"replies are kept in memory alone: {error}", stacklevel=1)
