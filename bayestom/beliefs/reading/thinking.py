"""Clauses of believing, knowing, trusting and wanting."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading import nouns, verbs
from bayestom.beliefs.reading.claims import believe, current
from bayestom.beliefs.reading.clauses import Clause, is_happening, predicates
from bayestom.beliefs.reading.context import Context, UnclearError
from bayestom.beliefs.reading.witnessing import bystanders, witness
from bayestom.beliefs.story.steps import UNKNOWN


def _trust(context: Context, clause: Clause, agents: list[str]) -> bool:
    """Believing or doubting someone, or what they say, or taking them for a liar."""
    trusts = (clause.verb not in verbs.DOUBT) != clause.negated
    if clause.content:
        inner = clause.content[0]
        lies = inner.verb in verbs.DECEIVE | {"joke"} and not inner.after(nouns.LOCATING)
        if (lies or predicates(inner) & {"liar", "dishonest"}) and context.has_people(inner):
            if clause.negated:
                return True
            trusts = inner.negated
        elif not (inner.link == "what" and inner.verb in verbs.SAY):
            return False
        speakers = context.people(inner.subjects, agents)
    elif clause.verb in verbs.TRUST | verbs.DOUBT and clause.objects:
        last = list(filter(None, [context.cast.last_speaker]))
        owners = [p.owner for p in clause.objects if p.owner and p.head in ("word", "story", "claim", "lie")]
        speakers = context.others(owners or clause.objects, agents, last) or last
    else:
        return False
    if "only" in clause.marks and trusts and context.cast.last_speaker not in (None, *speakers):
        context.each(agents, ev.Trust, context.cast.last_speaker, False)
    for speaker in speakers:
        context.each(agents, ev.Trust, speaker, trusts)
    return bool(speakers)


def think(context: Context, clause: Clause) -> bool:
    """Believing, knowing, forgetting and trusting."""
    verb, cast = clause.verb, context.cast
    factive = verb in verbs.KNOW | {"hear", "forget"}
    if verb == "understand" and clause.negated and cast.last_speaker and not clause.content:
        return context.each(context.agents(clause, bystanders(context)), ev.Witness, False, speech=True)
    if verb in ("hear", "learn") and not clause.negated:
        if any(map(context.is_people, clause.after(("from",)))):
            return False
        if verb == "hear" and all(inner.verb in verbs.REST for inner in clause.content):
            return believe(context, context.agents(clause), clause)
    if (
        not (factive or verb in verbs.THINK | verbs.TRUST | verbs.DOUBT)
        or "passive" in clause.marks
        or (verb == "forget" and clause.after(nouns.PLACING))
    ):
        return False
    hearers = last.listeners if isinstance(last := context.last, ev.Tell) and clause.content else ()
    agents = context.agents(
        clause, bystanders(context) - {cast.last_speaker} if clause.negated or clause.objects else hearers
    )
    if _trust(context, clause, agents):
        return True
    if verb == "forget" or (verb in ("remember", "recall") and clause.negated):
        if clause.purposes or (clause.negated and verb == "forget"):
            return True
        about = (
            [p for inner in clause.content for p in inner.subjects + inner.objects]
            + clause.after(("about",))
            + clause.objects
        )
        return context.each(agents, ev.Believe, current(context, about)[0].thing, UNKNOWN)
    if (
        verb in verbs.KNOW
        and clause.content
        and (inner := clause.content[0]).verb in ("do", "have")
        and not (inner.objects or inner.places or inner.negated)
    ):
        for watcher in (
            set(context.people(inner.subjects, agents)) & cast.watchers
        ):  # "and he knew that she had"
            context.each(agents, ev.Spot, watcher, not clause.negated)
            return True
    minds = any(inner.verb in verbs.SEE | verbs.HEAR for inner in clause.content)
    if (
        minds
        and not factive
        and (
            clause.negated
            or clause.content[0].negated
            or (clause.content[0].subjects[:1] and clause.content[0].subjects[0].pronoun == "nobody")
        )
    ):
        context.deed = Clause(subjects=clause.subjects, verb="see", marks={"secretly"})  # for "but Ann did"
        return True
    if (
        minds
        and not factive
        and clause.content[0].subjects
        and context.has_people(clause.content[0])
        and not clause.content[0].places
    ):
        viewers = context.people(clause.content[0].subjects, agents)
        for claim in current(context, []):  # to think that someone saw it is to think that they know
            for viewer in viewers:
                context.each(agents, ev.Believe, claim.thing, claim.value, (viewer,))
        return True
    if factive and (clause.negated or minds):
        for inner in clause.content:
            if inner.negated and minds:
                context.interpret(inner)
            else:
                witness(context, agents, inner, not clause.negated, False)
        return bool(clause.content) or context.each(agents, ev.Witness, False)
    if not clause.content and not (
        factive
        and all(map(is_happening, clause.objects))
        and (clause.objects or clause.after(("about", "of")) or verb in ("learn", "know"))
    ):
        return verb in ("think", "feel", "know", "ignore") and not clause.purposes
    for inner in clause.content:
        if (
            factive
            and inner.link == "that"
            and inner.verb in verbs.PUT
            and (inner.objects or "passive" in inner.marks)
            and not inner.negated
        ):
            witness(context, agents, inner, True, True)
            return True
        if (
            factive
            and (inner.negated or predicates(inner) & {"gone", "missing", "empty"})
            and not context.has_people(inner)
        ):
            witness(context, agents, inner, True, False)
            return True
    return believe(context, agents, clause, factive)


def want(context: Context, clause: Clause) -> bool:
    """Wishes, and plans that are not yet deeds."""
    verb = clause.verb
    if verb == "wonder" and clause.content and clause.content[0].link == "where":
        sought = [p for p in clause.content[0].subjects if context.is_placed(p)]
        return context.wish(context.agents(clause), context.things(sought))
    if verb == "pretend":
        sham = clause.purposes + clause.content
        if sham and not (
            sham[0].verb in verbs.SLEEP | verbs.LEAVE | verbs.BUSY
            or predicates(sham[0]) & nouns.INATTENTIVE
            or (sham[0].negated and sham[0].verb in verbs.SEE)
        ):
            return bool(clause.purposes) and sham[0].verb in verbs.PUT
        return context.each(context.agents(clause), ev.Watch)
    if verb not in verbs.WANT and not (verb in verbs.INTEND and clause.purposes):
        return False
    if clause.purposes and verb not in verbs.WANT and any(map(context.is_people, clause.objects)):
        raise UnclearError  # a request may or may not be carried out
    agents = context.agents(clause)
    if verb in ("fail", "refuse") and clause.purposes:
        clause.purposes[0].negated = True
        context.interpret(clause.purposes[0])
        return True
    phrases = [*clause.objects, *clause.after(("for",))]
    for named in (
        p for purpose in clause.purposes for p in purpose.objects if p.bare and context.is_people(p)
    ):
        context.cast.introduce(named)
    for purpose in clause.purposes + [inner for inner in clause.content if inner.verb == "have"]:
        if purpose.verb not in verbs.PUT - verbs.TAKE and purpose.verb not in verbs.SAY:
            phrases += purpose.objects or purpose.after(("for", "with"))
        else:
            mentioned = [*purpose.after(nouns.PLACING), *purpose.objects]
            context.things(p for p in mentioned if p.words and not context.is_people(p))
    things = context.things(
        p for p in phrases[:1] if not context.is_people(p) and (p.words or p.pronoun == "it")
    )
    return clause.negated or context.wish(agents, things)
