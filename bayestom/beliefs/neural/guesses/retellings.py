"""Prose names one place in several ways, and tells of one move several times. Here each becomes one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import Finding, Option
from bayestom.beliefs.neural.text.passage import terms

SOMEONE = "someone"
BACK = "where it was"  # the place in "puts it back"
_IF_OUT_OF_TURN = 0.2  # the weight of "it is there", after a move to somewhere else
_IF_NEWS = 0.8  # the same, if that place is new to the story


def placed(finding: Finding) -> ev.Place | None:
    """The placing that a finding most probably tells of."""
    best = max(finding.options, key=lambda option: option.chance)
    return next((event for event in reversed(best.events) if isinstance(event, ev.Place)), None)


def _is_news(finding: Finding, event: ev.Place, findings: Sequence[Finding]) -> bool:
    """Is it a place not heard of before, in a passage that does not look back: "It ended up in the bin"?"""
    if sum(other.passage is finding.passage for other in findings) > 1:
        return False
    earlier = (placed(other) for other in findings if other.order < finding.order)
    known = [other.place for other in earlier if other and other.place != other.by]
    looks_back = finding.passage.where(
        {"have", "from", "out", "off", "be", "originally", "initially", "where"}
    )
    return bool(known) and not looks_back and not any(terms(event.place) & terms(place) for place in known)


def without_retellings(findings: Sequence[Finding]) -> list[Finding]:
    """Prose tells of one move as a plan, as it happens, and afterwards. Keep the move itself."""
    kept: list[Finding] = []
    for finding in findings:
        event = placed(finding)
        moves = [(at, move) for at, other in enumerate(kept) if (move := placed(other)) and move.by]
        if event and event.place == BACK:
            earlier = [other.place for other in map(placed, kept) if other and other.place != other.by]
            put_back = (Option(finding.chance, (replace(event, place=place),)) for place in earlier[-1:])
            kept += [replace(finding, options=(option,)) for option in put_back]
            continue
        if event is None or not moves:
            kept.append(finding)
            continue
        at, last = moves[-1]
        same_place, same_hand = bool(terms(event.place) & terms(last.place)), event.by == last.by
        if event.by is None and _is_news(finding, event, findings):
            words = enumerate(finding.passage.words)
            subjects = (word.text for i, word in words if finding.passage.is_subject(i))
            same_hand = str(last.by) in finding.passage.sentence
            by = next(subjects, last.by if same_hand else SOMEONE)
            kept.append(
                replace(
                    finding,
                    options=(
                        Option(
                            finding.chance * _IF_NEWS,
                            (replace(event, by=by),),
                        ),
                    ),
                )
            )
        elif event.by is None and kept[at].chance > 0.5:
            kept += [] if same_place else [finding.scaled(_IF_OUT_OF_TURN)]
        elif same_hand and (last.place == last.by or kept[at].chance < 0.5 < finding.chance):
            kept = [*kept[:at], *kept[at + 1 :], finding]
        elif last.place == last.by:  # so the other did not keep it, if they took it at all
            kept = [*kept[:at], kept[at].scaled(_IF_OUT_OF_TURN), *kept[at + 1 :], finding]
        elif same_hand and event.place == last.place:
            either = 1 - (1 - kept[at].chance) * (1 - finding.chance)
            kept = [*kept[:at], *kept[at + 1 :], finding.scaled(either / finding.chance)]
        else:
            kept.append(finding)
    return kept


def with_one_name_each(findings: Sequence[Finding]) -> list[Finding]:
    """A later, shorter name is the same place: "the box" after "the small box"."""
    names: list[str] = []

    def renamed(name: str) -> str:
        longer = [known for known in names if terms(name) and terms(name) <= terms(known)]
        exact = [known for known in longer if terms(known) == terms(name)]
        if not longer:
            names.append(name)
        return (exact or longer or [name])[-1]

    def tidied(finding: Finding) -> Finding:
        options = (
            o._replace(events=tuple(_with_place(e, renamed) for e in o.events)) for o in finding.options
        )
        return replace(finding, options=tuple(options))

    return [tidied(finding) for finding in findings]


def _with_place(event: ev.Event, renamed: Callable[[str], str]) -> ev.Event:
    if isinstance(event, ev.Place | ev.Search) and event.place != getattr(event, "by", None):
        return replace(event, place=renamed(event.place))
    if isinstance(event, ev.Tell | ev.Believe):
        return replace(event, value=renamed(event.value))
    return event
