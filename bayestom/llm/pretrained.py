"""Opening a transformers model: from disk if it is there, so that nothing is contacted."""

from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, require


def open_pretrained(
    name: str, kind: str, *, hint: str = "", download: bool = True, **settings: Any
) -> tuple[Any, Any]:
    """The tokenizer, and the network as the transformers class `kind`. No code of the model's own is run."""
    require("torch", "llm")
    transformers = require("transformers", "llm")
    transformers.utils.logging.disable_progress_bar()
    for offline in (True, False) if download and not Path(name).exists() else (True,):
        try:
            options = {"local_files_only": offline, "trust_remote_code": False}
            network = getattr(transformers, kind).from_pretrained(name, **settings, **options)
            return transformers.AutoTokenizer.from_pretrained(name, **options), network
        except Exception as error:  # the hub, safetensors and each tokenizer raise kinds of their own
            fault = error
    if not download:
        raise BayestomError(
            f"the model {name} is not on this machine. To download it, name it: --model {name}"
        )
    cause = str(fault).strip().partition("\n")[0][:200]
    raise BayestomError(f"cannot load the model {name!r} ({cause}). {hint}".strip()) from fault
