"""Suite files: TOML, checked field by field. The built-in suites are such files too."""

import itertools
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, TooLargeError, check_choice, check_count, check_probability
from bayestom.core.files import PathLike, check_format, read_text
from bayestom.rightofway.partners.modules import BUILT_IN, styles_of
from bayestom.rightofway.rules.lane import COLLISION_RULES, Rules
from bayestom.rightofway.rules.names import ACTIONS, FAMILIES, STYLES, TAGS, normalise
from bayestom.rightofway.suites.suite import Scenario, Suite
from bayestom.task.episodes import MAX_EPISODES

FORMAT, VERSION = "bayestom-suite", 1
SUITES = ("published", "grid", "dynamic", "held-out-partners", "held-out-compositions")
MAX_BYTES, MAX_SCENARIOS, MAX_HORIZON = 1_000_000, 20_000, 60
PUBLISHED_AMBIGUOUS = ("ambiguous_commit", "false_friend", "late_disambiguation")

_KEYS = (
    "format",
    "version",
    "name",
    "partner",
    "parameters",
    "collision",
    "horizon",
    "pressure_step",
    "misread",
    "families",
    "ambiguous",
    "episodes",
    "prior",
    "scenario",
)

SuiteLike = Suite | PathLike


def load_suite(
    suite: SuiteLike,
    *,
    parameters: Mapping[str, Any] | None = None,
    misread: float | None = None,
    horizon: int | None = None,
) -> Suite:
    """A built-in suite by name, or a TOML file, with its parameters, misread rate or horizon replaced."""
    if not isinstance(suite, Suite):
        if suite not in SUITES and not Path(suite).suffix and not Path(suite).exists():
            check_choice("suite (a name, or a .toml file)", suite, SUITES)
        suite = _built_in(str(suite)) if suite in SUITES else _read(Path(suite))
    if parameters:
        suite = replace(suite, parameters=_frozen(dict(suite.parameters) | dict(parameters)))
    if misread is not None:
        suite = replace(suite, rules=replace(suite.rules, misread=check_probability("misread", misread)))
    if horizon is not None:
        steps = check_count("the horizon", horizon, least=max(suite.evidence_steps), most=MAX_HORIZON)
        suite = replace(suite, rules=replace(suite.rules, horizon=steps))
    return suite


@cache
def _built_in(name: str) -> Suite:
    return _read(Path(__file__).parent / f"{name}.toml")


def _read(path: Path) -> Suite:
    try:
        document = tomllib.loads(read_text(path, max_bytes=MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BayestomError(f"{path} is not valid TOML: {error}.") from error
    check_format({"format": FORMAT, "version": VERSION} | document, FORMAT, VERSION, path)
    try:
        return _suite(document, path)
    except BayestomError as error:
        raise type(error)(f"{path}: {error}") from None


def _frozen(parameters: Any) -> tuple[tuple[str, Any], ...]:
    if not isinstance(parameters, Mapping):
        raise BayestomError("parameters must be a table of names and numbers.")
    frozen = {}
    for name, value in sorted(parameters.items()):
        value = value.tolist() if hasattr(value, "tolist") else value
        if not all(isinstance(number, int | float) for number in _listed(value)):
            raise BayestomError(f"parameter {name} must be a number or a list of numbers, not {value!r}.")
        frozen[name] = tuple(value) if isinstance(value, list) else value
    return tuple(frozen.items())


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _names(what: str, value: Any, allowed: Sequence[str]) -> tuple[str, ...]:
    return tuple(allowed[check_choice(what, normalise(name), allowed)] for name in _listed(value))


def _beside(path: Path, name: Any, built_in: Sequence[str]) -> str:
    return str(name) if name in built_in else str(path.parent / str(name))


def _suite(document: dict[str, Any], path: Path) -> Suite:
    if "scenarios" in document and "scenario" not in document:
        document["scenario"] = document.pop("scenarios")
    for key in document:
        check_choice("key", key, _KEYS)
    partner = _beside(path, document.get("partner", "published"), BUILT_IN)
    collision = document.get("collision", "published")
    check_choice("collision rule", collision, COLLISION_RULES)
    horizon, pressure_step = (
        check_count("horizon", document.get("horizon", 20), most=MAX_HORIZON),
        document.get("pressure_step"),
    )
    rules = Rules(
        collision,
        horizon,
        None if pressure_step is None else check_count("pressure_step", pressure_step, most=horizon),
        check_probability("misread", document.get("misread", 0.0)),
    )
    styles = STYLES if partner in ("published", "dynamic") else styles_of(partner)
    families = FAMILIES + tuple(normalise(name) for name in _listed(document.get("families", [])))
    episodes, defaults = document.get("episodes"), {"noise": 0.0} if partner == "published" else {}
    return Suite(
        name=str(document.get("name", path.stem)),
        scenarios=_scenarios(
            document.get("scenario"), {"style": styles, "family": families, **TAGS}, horizon
        ),
        rules=rules,
        ambiguous=_names("ambiguous family", document.get("ambiguous", PUBLISHED_AMBIGUOUS), families),
        partner=partner,
        parameters=_frozen(defaults | dict(_frozen(document.get("parameters", {})))),
        styles=styles,
        episodes=None if episodes is None else check_count("episodes", episodes, most=MAX_EPISODES),
        prior=_beside(path, document["prior"], SUITES) if "prior" in document else None,
    )


def _scenarios(entries: Any, allowed: dict[str, Sequence[str]], horizon: int) -> tuple[Scenario, ...]:
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise BayestomError("a suite needs at least one [[scenario]] table.")
    scenarios: list[Scenario] = []
    masks: dict[Scenario, int] = {}
    for number, entry in enumerate(entries, start=1):
        try:
            for scenario in _expand(entry, allowed, horizon):
                if (
                    masks.setdefault(replace(scenario, preferred=None), scenario.preferred_mask)
                    != scenario.preferred_mask
                ):
                    raise BayestomError("it repeats an earlier scenario with other preferred actions.")
                scenarios.append(scenario)
                if len(scenarios) > MAX_SCENARIOS:
                    raise TooLargeError(f"a suite has at most {MAX_SCENARIOS:,} scenarios.")
        except BayestomError as error:
            raise type(error)(f"scenario {number}: {error}") from None
    return tuple(scenarios)


def _expand(entry: dict[str, Any], allowed: dict[str, Sequence[str]], horizon: int) -> Iterator[Scenario]:
    """A field that holds a list stands for every combination."""
    for key in entry:
        check_choice("field", key, [*allowed, "evidence_step", "preferred"])
    for key in [*allowed, *entry]:
        if not _listed(entry.get(key, [])):
            raise BayestomError(f"it needs a value for {key!r}.")
    columns: list[Sequence[Any]] = [_names(key, entry[key], labels) for key, labels in allowed.items()]
    columns.append(
        [check_count("evidence_step", step, most=horizon) for step in _listed(entry.get("evidence_step", 2))]
    )
    columns.append(
        [_names("preferred action", entry["preferred"], ACTIONS) if "preferred" in entry else None]
    )
    return itertools.starmap(Scenario, itertools.product(*columns))
