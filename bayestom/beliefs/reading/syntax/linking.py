"""How the clauses of a sentence share their verbs and subjects, and fall in time."""

from bayestom.beliefs.reading.lexicon import adjectives, grammar, verbs
from bayestom.beliefs.reading.syntax.clauses import Clause, heads


def _filled_in(clause: Clause, model: Clause) -> Clause:
    clause.verb, clause.forms, clause.modal, clause.fronted = model.verb, model.forms, model.modal, 0
    clause.marks |= model.marks - {"not", "fronted", "trailing"}
    clause.negated = model.negated and clause.link != "but"
    if model.objects:
        clause.objects, clause.subjects = clause.subjects or model.objects, model.subjects
    return clause


def _repeats_verb(clause: Clause, before: Clause) -> bool:
    """As in "puts the pen in the cup and the key in the box", and "checks the cup, then the box"."""
    if clause.subjects and "then" in clause.marks and before.verb in verbs.SEARCH:
        return True
    if not clause.places or clause.link not in ("and", "but", ",", "then"):
        return False
    onwards = clause.link == "and" and clause.after({"to"}) and before.after({"to"})
    return bool(clause.subjects or clause.link == "but" or clause.marks & grammar.SEQUENCE or onwards)


def append(clauses: list[Clause], clause: Clause) -> None:
    """Add the next clause of a sentence. One without a verb borrows it, or joins the clause before."""
    if clause.verb or not clauses:
        clauses += [clause] if clause.verb or clause.phrases else []
        return
    before = clauses[-1]
    journey = before.verb in verbs.GO - verbs.PUT | verbs.LEAVE
    if clause.subjects and all(p.bare and p.head in adjectives.HARMLESS for p in clause.subjects):
        return  # "comes in, hungry"
    if _repeats_verb(clause, before):
        clauses.append(_filled_in(clause, before))
    elif clause.subjects and journey and clause.link in ("and", ",", "then"):  # "Ann left, and then Bob"
        clause.verb, clause.marks = "do", clause.marks | {"too"}
        clauses.append(clause)
    elif clauses[1:] and "fronted" in before.marks and not clause.subjects and clause.after(grammar.TOWARDS):
        clauses.append(_filled_in(clause, clauses[-2]))  # "and then, once she has gone, to the box"
    elif clause.subjects or clause.objects:
        clauses.append(clause)
    else:
        before.places += clause.places
        before.marks |= clause.marks


def with_tag_first(clauses: list[Clause]) -> list[Clause]:
    """Read "It is in the box, Flo says" as "Flo says that it is in the box"."""
    if len(clauses) < 2 or clauses[0].verb not in verbs.REST or clauses[0].link:
        return clauses
    tag = clauses[-1]
    complete = tag.content or "then" in tag.marks or any(phrase.quote for phrase in tag.objects)
    if tag.link != "," or not tag.subjects or tag.verb not in verbs.SAY | verbs.THINK or complete:
        return clauses
    tag.content = clauses[:-1]
    return [tag]


def _inherit(clause: Clause, main: Clause) -> None:
    """A verb after "and" shares the stealth, the modal and the passive of the one before."""
    clause.marks |= {"secretly"} if main.after({"unknown_to"}) else main.marks & grammar.SECRETLY
    if "base" in clause.forms and (main.modal or (main.negated and clause.link == "or")):
        clause.modal, clause.negated = main.modal, main.negated
    done_to = clause.verb in (verbs.PUT | verbs.LABEL | verbs.FILL) - verbs.LEAVE and not clause.objects
    if main.passive and "participle" in clause.forms and done_to:
        clause.marks.add("passive")
        clause.places += [("by", phrase) for phrase in main.after({"by"})]


def _goes_on_from(before: Clause, clause: Clause, main: Clause | None) -> bool:
    """In "she was out when he took it and hid it", the last verb belongs with the one before."""
    onlooking = main and main.verb in verbs.REST | verbs.WATCH
    same_thing = main and not main.objects and heads(clause.objects) & {"it", "they"}
    return "fronted" in before.marks or bool(before.objects and (onlooking or same_thing))


def share_subjects(clauses: list[Clause]) -> None:
    """A clause without a subject takes that of the last main clause, or else of the next one."""
    main: Clause | None = None
    for at, clause in enumerate(clauses):
        if not clause.subjects:
            before = clauses[at - 1] if at else None
            within = before is not None and clause.link == "and" and _goes_on_from(before, clause, main)
            if before and before.modal and clause.link == "and" and clause.forms == {"base"}:
                clause.modal, clause.link, within = before.modal, before.link, True  # "so he can sit and eat"
            source = before if within else main or next((c for c in clauses[at + 1 :] if c.subjects), before)
            order = clause.link == "," and clause.forms == {"base"} and source and source.forms == {"s"}
            clause.subjects = source.subjects if source and not order else []
            if main is not None and source is main and clause.link in ("and", "or"):
                _inherit(clause, main)
        elif clause.link not in grammar.OPENS_CLAUSE and not (clause.modal and main):
            main = clause


def _keeps_its_place(clause: Clause, before: Clause) -> bool:
    """In "she slept while he moved it" and "it was there when he left", the second clause is the later."""
    link, verb = clause.link, clause.verb
    if link in ("because", "since"):
        return verb in verbs.WANT | verbs.LIKE
    if link in ("although", "though"):
        return clause.negated or before.is_stative or "it" in heads(clause.subjects)
    moved = (clause.objects and verb != "leave") or clause.passive
    moves = verb in verbs.TAKE | {"move", "hide"} or (verb in verbs.PUT and clause.places)
    ongoing = link in ("while", "as") or (link == "when" and "progressive" in before.marks)
    on_the_way_out = before.verb in ("take", "leave") and bool(before.objects)  # "took it as she left"
    return bool(
        (moved and moves and ongoing)
        or (link == "when" and (before.verb in verbs.REST | verbs.SLEEP or (before.pluperfect and moves)))
        or (link in ("when", "as") and verb in verbs.LEAVE | {"go"} and on_the_way_out)
        or (link == "while" and verb in verbs.THINK | verbs.KNOW)  # a contrast
    )


def in_time_order(clauses: list[Clause]) -> list[Clause]:
    """Both "B after A" and "before B, A" become A, B. What is denied follows what it is about."""
    ordered: list[Clause] = []
    waiting: list[Clause] = []
    start = 0  # of the last main clause and those that share its subject
    for clause in clauses:
        before, link = ordered[-1] if ordered else Clause(), clause.link
        unnoticed = clause.negated and link not in grammar.DURING
        unnoticed &= link == "without" or "ing" in clause.forms
        if (unnoticed and not ordered) or (link == "before" and all("fronted" in c.marks for c in ordered)):
            waiting.append(clause)
            continue
        trails = link in grammar.EARLIER and "trailing" in clause.marks
        if trails and not unnoticed and not _keeps_its_place(clause, before):
            ordered.insert(start, clause)
            continue
        if link not in ("and", ",") or clause.subjects is not before.subjects:
            start = len(ordered)
        ordered.append(clause)
    return ordered + waiting
