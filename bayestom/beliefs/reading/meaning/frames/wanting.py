"""Clauses of wanting, planning, pretending and feeling."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, stem, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, UnclearError, heads

MILD, STRONG = 0.3, 0.8  # a feeling's intensity


def wonder_where(context: Context, clause: Clause) -> bool:
    if not clause.content or clause.content[0].link != "where":
        return False
    sought = filter(context.is_placed, clause.content[0].subjects)
    return context.wish(context.agents(clause), context.things(sought))


def pretend(context: Context, clause: Clause) -> bool:
    """Someone who only pretends to sleep, leave or be busy is watching."""
    for sham in (clause.purposes + clause.content)[:1]:
        inattentive = sham.said & adjectives.INATTENTIVE or (sham.negated and sham.verb in verbs.SEE)
        if not (inattentive or sham.verb in verbs.SLEEP | verbs.LEAVE | verbs.BUSY):
            return bool(clause.purposes) and sham.verb in verbs.PUT
    return context.each(context.agents(clause), ev.Watch)


def want(context: Context, clause: Clause) -> bool:
    """Wishes, and plans that are not yet deeds."""
    verb = clause.verb
    if verb not in verbs.WANT and (not clause.purposes or verb == "pretend"):
        return False
    if verb not in verbs.WANT and any(map(context.is_people, clause.objects)):
        raise UnclearError  # a request may or may not be carried out
    agents, phrases = context.agents(clause), clause.objects + clause.after({"for"})
    if verb in ("fail", "refuse"):
        clause.purposes[0].negated = not clause.negated
        context.interpret(clause.purposes[0])
        return True
    for named in (p for aim in clause.purposes for p in aim.objects if p.bare and context.is_people(p)):
        context.cast.introduce(named)
    for aim in clause.purposes + [inner for inner in clause.content if inner.verb == "have"]:
        if aim.verb in verbs.PUT - verbs.TAKE | verbs.SAY:
            context.things(context.named_things(aim.after(grammar.PLACING) + aim.objects))
        else:
            phrases += aim.objects or aim.after({"for", "with"})
    things = context.things(context.named_things(phrases[:1], "it"))
    return clause.negated or context.wish(agents, things)


def _feelings(context: Context, clause: Clause) -> set[str]:
    """The verbs and adjectives of feeling in a clause."""
    verb = clause.verb
    if verb == "take":  # "is taken with"
        return {"like"} if clause.passive and context.has_people(clause) and clause.after({"with"}) else set()
    if verb in ("turn", "have"):  # "turns her stomach", "has a fever for"
        named = clause.said | heads(phrase.of for phrase in clause.objects if phrase.of)
        return {{"stomach": "disgust"}.get(word, word) for word in named & {"stomach", "fever"}}
    said = clause.said if verb in verbs.BECOME else set()
    said |= heads(p for p in clause.after({"in"}) if p.bare and verb in ("be", "fall"))  # "in love"
    felt = {stem(word) for word in said if word.endswith("ed")} | said & (adjectives.FOND | adjectives.AVERSE)
    return {verb} | felt | (said - {"treasure", "prize", "entrance"} if verb == "be" else said & verbs.UPSET)


def feeling(context: Context, clause: Clause) -> bool:
    """Liking, disliking, and being pleased or upset."""
    if clause.verb == "be" and not (clause.objects or any(phrase.bare for _, phrase in clause.places)):
        return False
    felt, active = _feelings(context, clause), clause.verb in verbs.LIKE | verbs.DISLIKE
    good = felt & (verbs.LIKE | verbs.PLEASE | adjectives.FOND)
    bad = felt & (verbs.DISLIKE | verbs.UPSET | adjectives.AVERSE)
    if not (good or bad):
        return False
    if active or context.has_people(clause):
        agents = context.agents(clause)
        about = (clause.objects if active else []) + clause.after(grammar.FELT_ABOUT)
    else:
        owners = [phrase.owner for phrase in clause.objects if phrase.owner]
        agents, about = context.others(clause.objects + clause.after({"to"}) + owners, []), clause.subjects
        if not agents:
            return False
    things = context.aside(context.named_things(about[:1], "it" if context.cast.recent_things else "-"))
    intensity = STRONG if (felt | clause.marks) & adjectives.STRONG else MILD
    valence = -1.0 if bad or clause.negated else 1.0
    return (clause.negated and not good) or context.each(agents, ev.Feel, valence, intensity, *things[:1])
