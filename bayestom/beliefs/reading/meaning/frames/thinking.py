"""Clauses of believing, knowing, forgetting and trusting."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.claims import believe, current
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.witnessing import witness
from bayestom.beliefs.reading.syntax.clauses import Clause, heads
from bayestom.beliefs.story.steps import UNKNOWN


def _thinkers(context: Context, clause: Clause) -> list[str]:
    last = context.last
    hearers = last.listeners if isinstance(last, ev.Tell) and clause.content else ()
    doubters = context.bystanders() - {context.cast.last_speaker}
    return context.agents(clause, doubters if clause.negated or clause.objects else hearers)


def not_understand(context: Context, clause: Clause) -> bool:
    """The last words are lost on someone."""
    if clause.content or not context.cast.last_speaker:
        return False
    return context.each(context.agents(clause, context.bystanders()), ev.Witness, False, speech=True)


def hear_that(context: Context, clause: Clause) -> bool:
    """Hearsay about how things stand, from nobody in particular."""
    sourced = any(map(context.is_people, clause.after({"from"})))
    if sourced or any(inner.verb not in verbs.REST for inner in clause.content):
        return False
    return believe(context, context.agents(clause), clause)


def trust(context: Context, clause: Clause) -> bool:
    """Believing or doubting someone, or what they say, or taking them for a liar."""
    inner, last_speaker = clause.content[0] if clause.content else Clause(), context.cast.last_speaker
    lies = inner.verb in verbs.DECEIVE | {"joke"} and not inner.after(grammar.LOCATING)
    accuses = (lies or inner.said & {"liar", "dishonest"}) and context.has_people(inner)
    of_words = inner.link == "what" and inner.verb in verbs.SAY
    of_someone = not clause.content and clause.objects and clause.verb in verbs.TRUST | verbs.DOUBT
    if clause.passive or not (accuses or of_words or of_someone) or heads(clause.objects) & nouns.LABELS:
        return False
    agents = _thinkers(context, clause)
    if accuses and clause.negated:
        return True
    trusts = inner.negated if accuses else (clause.verb not in verbs.DOUBT) != clause.negated
    owners = [phrase.owner for phrase in clause.objects if phrase.owner and phrase.head in nouns.SPEECH]
    last = [last_speaker] if last_speaker and of_someone else []
    speakers = context.people(inner.subjects, agents)
    speakers = speakers or context.others(owners or clause.objects, agents, last) or last
    if "only" in clause.marks and trusts and last_speaker not in (None, *speakers):
        context.each(agents, ev.Trust, last_speaker, False)
    for speaker in speakers:
        context.each(agents, ev.Trust, speaker, trusts)
    return bool(speakers)


def forget(context: Context, clause: Clause) -> bool:
    forgets = (clause.verb == "forget") != clause.negated
    if clause.passive or (clause.after(grammar.PLACING) if clause.verb == "forget" else not forgets):
        return False
    agents = _thinkers(context, clause)
    if clause.purposes or not forgets:
        return True
    about = [phrase for inner in clause.content for phrase in inner.subjects + inner.objects]
    fact = current(context, about + clause.after({"about"}) + clause.objects)[0]
    return context.each(agents, ev.Believe, fact.thing, UNKNOWN, attribute=fact.attribute)


def think(context: Context, clause: Clause) -> bool:
    """A belief, which may be about what someone else saw."""
    if clause.passive:
        return False
    agents = _thinkers(context, clause)
    if not clause.content:
        return clause.verb in ("think", "feel", "ignore") and not clause.purposes
    inner = clause.content[0]
    if any(part.verb in verbs.SEE | verbs.HEAR for part in clause.content):
        if clause.negated or inner.negated or "nobody" in heads(inner.subjects):
            context.deed = Clause(subjects=clause.subjects, verb="see", marks={"secretly"})  # "but Ann did"
            return True
        if context.has_people(inner) and not inner.places:  # so they think that the other knows
            for viewer in context.people(inner.subjects, agents):
                for claim in current(context, []):
                    belief = (claim.thing, claim.value, (viewer,))
                    context.each(agents, ev.Believe, *belief, attribute=claim.attribute)
            return True
    return believe(context, agents, clause)


def know(context: Context, clause: Clause) -> bool:
    """What is known, learnt or realised is also true."""
    verb, sourced = clause.verb, any(map(context.is_people, clause.after({"from"})))
    if clause.passive or (sourced and verb in ("hear", "learn") and not clause.negated):
        return False
    agents = _thinkers(context, clause)
    if clause.content:
        return _know_that(context, clause, agents)
    if clause.negated:
        a_skill = clause.purposes or any(not p.is_happening for p in clause.objects)  # "does not know French"
        context.sentence.doubtful |= bool(a_skill)
        return context.each(agents, ev.Witness, False)
    topical = clause.objects or clause.after({"about", "of"}) or verb in ("learn", "know")
    if topical and all(phrase.is_happening for phrase in clause.objects):
        return believe(context, agents, clause, True)
    return verb == "know" and not clause.purposes


def _know_that(context: Context, clause: Clause, agents: list[str]) -> bool:
    inner = clause.content[0]
    echo = inner.verb in ("do", "have") and not (inner.objects or inner.places or inner.negated)
    seers = context.people(inner.subjects, agents) if echo else []
    if watchers := [name for name in seers if name in context.cast.watchers]:
        return context.each(agents, ev.Spot, watchers[0], not clause.negated)  # "and he knew that she had"
    of_minds = any(part.verb in verbs.SEE | verbs.HEAR for part in clause.content)
    if clause.negated or of_minds:
        for part in clause.content:
            if part.negated and of_minds:
                context.interpret(part)
            else:
                witness(context, agents, part, not clause.negated, False)
        return True
    for part in clause.content:
        handled = part.verb in verbs.PUT and bool(part.objects or part.passive)
        moved = handled and part.link == "that" and not part.negated
        if moved or ((part.negated or part.said & adjectives.ABSENT) and not context.has_people(part)):
            witness(context, agents, part, True, moved)
            return True
    return believe(context, agents, clause, True)
