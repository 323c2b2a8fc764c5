"""The remote back end: any OpenAI-compatible server."""

from bayestom.llm.remote.model import RemoteModel

__all__ = ["RemoteModel"]
