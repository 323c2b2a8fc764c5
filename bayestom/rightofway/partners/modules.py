"""Finding a partner's Python module, by its built-in name or its file."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bayestom.core.digests import content_digest
from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike
from bayestom.core.usercode import run_file
from bayestom.rightofway.rules.names import STYLES

BUILT_IN = ("published", "dynamic", "held_out")

PartnerLike = PathLike | ModuleType


def partner_module(partner: PartnerLike) -> ModuleType:
    """A built-in partner by name, or a model file, which is run again only if it has changed."""
    if isinstance(partner, ModuleType):
        return partner
    if partner in BUILT_IN:
        return import_module(f"bayestom.rightofway.partners.{partner}")
    if not Path(partner).is_file():
        raise BayestomError(
            f"there is no model file {partner}. The built-in partners are {', '.join(BUILT_IN)}."
        )
    return _run_once(str(partner), str(Path(partner).resolve()), content_digest(partner))


@lru_cache(maxsize=16)
def _run_once(path: str, _place: str, _digest: str | None) -> ModuleType:
    return run_file(path)


def styles_of(partner: PartnerLike) -> tuple[str, ...]:
    return tuple(getattr(partner_module(partner), "STYLES", STYLES))
