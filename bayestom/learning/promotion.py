"""The paper's promotion gate: a ladder of 1, 3 and 5 seeds, and five criteria for keeping a candidate.

The paper names the criteria of the last rung only, and does not define a catastrophic seed. Here a seed is
catastrophic if the candidate scores more than 0.10 below the baseline on it. That is about three of twenty
episodes turned from success to collision, and about the whole gain for which the paper promoted its
candidate.
"""

from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike
from bayestom.core.stats import Estimate, mean_interval
from bayestom.learning.results import Metrics, SeedResults
from bayestom.learning.sweeping import Entrant, name_of, sweep
from bayestom.learning.variants import SEEDS
from bayestom.rightofway.rules.names import STYLES
from bayestom.rightofway.suites.files import SuiteLike, load_suite

CATASTROPHE = 0.10
_ROUNDING = 1e-9
_RATES = {"deadlock": "DeadlockRate", "collision": "CollisionRate", "success": "SuccessRate"}

# Each rung's number of seeds, and the criteria that stop a candidate there.
LADDER = {
    "smoke test": (1, ("no catastrophic seed",)),
    "quick gate": (3, ("score", "no catastrophic seed")),
    "promotion gate": (5, ("score", *_RATES, "no catastrophic seed")),
}


@dataclass(frozen=True)
class Criterion:
    """`binding`: whether failing it stops the candidate at this rung."""

    name: str
    passed: bool
    binding: bool
    reason: str


@dataclass(frozen=True)
class Rung:
    """`gain`: the candidate's score less the baseline's, paired by seed. It informs, and decides nothing."""

    name: str
    seeds: tuple[int, ...]
    criteria: tuple[Criterion, ...]
    gain: Estimate

    @property
    def passed(self) -> bool:
        return all(criterion.passed for criterion in self.criteria if criterion.binding)


@dataclass(frozen=True)
class Verdict:
    """The rungs that were climbed, and both sides' results on their seeds."""

    baseline: SeedResults
    candidate: SeedResults
    rungs: tuple[Rung, ...]
    catastrophe: float

    @property
    def keep(self) -> bool:
        return all(rung.passed for rung in self.rungs)

    def to_dict(self) -> dict[str, Any]:
        rungs = [asdict(rung) | {"gain": rung.gain.to_dict(), "passed": rung.passed} for rung in self.rungs]
        sides = {"baseline": self.baseline.to_dict(), "candidate": self.candidate.to_dict()}
        decision = {"decision": "keep" if self.keep else "reject", "criteria": rungs[-1]["criteria"]}
        return decision | {"catastrophe": self.catastrophe, "rungs": rungs} | sides


def _column(side: SeedResults, metric: str) -> list[float]:
    for seed, metrics in side.seeds.items():
        if not isfinite(metrics.get(metric, float("nan"))):
            raise BayestomError(f"{side.name} has no {metric} for seed {seed}, and the gate needs it.")
    return [metrics[metric] for metrics in side.seeds.values()]


def _change(baseline: SeedResults, candidate: SeedResults, metric: str) -> tuple[int, str]:
    """The sign of the change in a metric's mean, and that change in words."""
    before, after = (mean_interval(_column(side, metric)).mean for side in (baseline, candidate))
    if abs(after - before) <= _ROUNDING:
        return 0, f"mean {metric} stayed at {after:.4f}"
    sign, verb = (1, "rose") if after > before else (-1, "fell")
    return sign, f"mean {metric} {verb} from {before:.4f} to {after:.4f}"


def _judge(rung: str, baseline: SeedResults, candidate: SeedResults, score: str, catastrophe: float) -> Rung:
    sign, words = _change(baseline, candidate, score)
    findings = {"score": (sign > 0, f"{words}; it must rise")}
    for name, metric in _RATES.items():
        sign, words = _change(baseline, candidate, metric)
        findings[name] = (
            (sign >= 0, f"{words}; it must not fall")
            if name == "success"
            else (sign <= 0, f"{words}; it must not rise")
        )
    gains = [new - old for new, old in zip(_column(candidate, score), _column(baseline, score), strict=True)]
    worst, seed = min(zip(gains, candidate.seeds, strict=True))
    findings["no catastrophic seed"] = (
        worst >= -catastrophe - _ROUNDING,
        f"the worst change in {score} is {worst:+.4f}, on seed {seed}; it must not be below {-catastrophe:g}",
    )
    criteria = (
        Criterion(name, passed, name in LADDER[rung][1], why) for name, (passed, why) in findings.items()
    )
    return Rung(rung, tuple(candidate.seeds), tuple(criteria), mean_interval(gains))


def _check_stored(side: SeedResults, suite: str) -> None:
    if side.suite not in (None, suite):
        raise BayestomError(f"{side.name} holds results on {side.suite!r}, not {suite!r}. Give that --suite.")
    if missing := [seed for seed in SEEDS if seed not in side.seeds]:
        raise BayestomError(f"{side.name} lacks seeds {missing}. The gate runs on seeds {list(SEEDS)}.")


def gate(
    baseline: Entrant | SeedResults,
    candidate: Entrant | SeedResults,
    episodes: int = 800,
    *,
    suite: SuiteLike = "published",
    catastrophe: float = CATASTROPHE,
    stop_early: bool = True,
    out: PathLike | None = None,
    **options: Any,
) -> Verdict:
    """Keep or reject a candidate by its ToMCoordScore, or its ControlScore if the suite has other styles.

    Args:
        baseline, candidate: A variant to train, an agent to play, or finished results on the five seeds.
        catastrophe: The largest fall in score on one seed that is not catastrophic.
        stop_early: Whether a failed lower rung rejects the candidate. If not, the five seeds alone decide.
        out, options: As for `sweep`. Each side's cells go to `baseline-seedS` and `candidate-seedS`.
    """
    if not catastrophe >= 0:
        raise BayestomError(f"catastrophe must be a fall in score of at least 0, not {catastrophe!r}.")
    suite, sides = load_suite(suite), {"baseline": baseline, "candidate": candidate}
    score = "ToMCoordScore" if suite.styles == STYLES else "ControlScore"
    known: dict[str, dict[int, Metrics]] = {role: {} for role in sides}
    to_run = {role: side for role, side in sides.items() if not isinstance(side, SeedResults)}
    for role, side in sides.items():
        if isinstance(side, SeedResults):
            _check_stored(side, suite.name)
            known[role] = side.seeds
    lengths = {role: side.episodes for role, side in sides.items() if isinstance(side, SeedResults)}
    rungs: list[Rung] = []
    for name, (count, _) in list(LADDER.items())[0 if stop_early else -1 :]:
        seeds = SEEDS[:count]
        new = seeds[len(rungs[-1].seeds) if rungs else 0 :]
        ran = sweep(to_run, episodes, seeds=new, suite=suite, out=out, **options) if to_run else {}
        for role, results in ran.items():
            known[role], lengths[role] = known[role] | results.seeds, results.episodes
        before, after = (
            SeedResults(name_of(side), suite.name, lengths[role], {seed: known[role][seed] for seed in seeds})
            for role, side in sides.items()
        )
        rungs.append(_judge(name, before, after, score, catastrophe))
        if not rungs[-1].passed:
            break
    return Verdict(before, after, tuple(rungs), catastrophe)
