"""Clauses said again in a plainer shape: ellipsis, causatives, and passives of motion."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, heads


def untagged(context: Context, clause: Clause) -> Clause:
    """A quotation that stands alone answers the last question, or goes on from the last speech."""
    talk = context.conversation
    if not (talk and clause.objects and all(isinstance(e, ev.Tell) for e in context.events[talk.at :])):
        return clause
    speaker = Phrase(pronoun="he", referents=(context.asked or talk.people)[:1])
    return replace(clause, verb="say", subjects=[speaker])


def _elided(context: Context, clause: Clause) -> Clause | None:
    """In "Tom does too" the last deed is repeated, and in "he does" the last request is carried out."""
    repeats = "too" in clause.marks or clause.verb != "do"
    does = clause.verb == "do" and not clause.objects and (context.request or repeats)
    follows = clause.verb in ("follow", "accompany") and all(map(context.is_people, clause.objects))
    follows &= clause.marks.isdisjoint(grammar.PARTICLES - {"behind", "along", "there"})
    if clause.places or clause.negated or clause.modal or clause.purposes or not (does or follows):
        return None
    model = context.deed if repeats else context.request
    if model is None or (follows and model.verb not in verbs.GO):
        raise UnclearError
    if not repeats:
        context.people(clause.subjects, prefer=context.people(model.subjects))
        context.request = None
    return replace(model, subjects=clause.subjects, link="", marks=model.marks - {"alone", "only"}, later=[])


def _contrast(context: Context, clause: Clause) -> Clause | None:
    """As in "Ann saw it. Bob did not.", and the other way round."""
    model = context.deed
    if clause.verb not in ("do", "have") or clause.objects or clause.places or clause.purposes:
        return None
    if model and not context.supposing and context.people(clause.subjects) != context.people(model.subjects):
        marks = model.marks - {"not", "never"}
        return replace(model, subjects=clause.subjects, link="", negated=clause.negated, marks=marks)
    if not clause.negated:
        raise UnclearError
    return None


def _is_dismissal(aim: Clause) -> bool:
    """Whoever "is asked to leave the room" or "is told to wait outside" does so."""
    return aim.verb in verbs.GO | {"wait"} and bool(aim.marks & grammar.OUT or heads(aim.objects) == {"room"})


def _passive(context: Context, clause: Clause) -> Clause:
    """As in "the hall was entered by Ann", "Ann was joined by Bob" and "Ann was sent outside"."""
    verb, marks, people = clause.verb, clause.marks - {"passive"}, context.has_people(clause)
    context.request = clause.purposes[0] if verb in verbs.REQUEST and clause.purposes else context.request
    if verb in verbs.REQUEST and clause.purposes and not clause.negated and _is_dismissal(clause.purposes[0]):
        return replace(clause.purposes[0], subjects=clause.subjects, link=clause.link)
    doers = [phrase for phrase in clause.after({"by"}) if context.is_people(phrase)]
    places = [place for place in clause.places if place[1] not in doers]
    if verb == "hold" and clause.after(grammar.WITHIN) and not people:
        return replace(clause, verb="be", marks=marks)
    if doers and verb in verbs.ENTER | verbs.LEAVE and (people or context.is_room(clause.subjects[0])):
        return replace(clause, subjects=doers, objects=clause.subjects, places=places, marks=marks)
    somewhere = marks & grammar.PARTICLES or clause.after(grammar.TOWARDS | grammar.FROM)
    if people and verb in verbs.LEAD and somewhere and not clause.objects:
        return replace(clause, verb="go", places=places, marks=marks)
    return clause


def _with_infinitive(context: Context, clause: Clause) -> Clause:
    """What is expected, caused, asked for, or done by some means."""
    verb, aim = clause.verb, clause.purposes[0]
    if verb in verbs.THINK and clause.objects and aim.verb in verbs.REST:  # "expects it to be in the box"
        content = replace(aim, subjects=clause.objects, link="that")
        return replace(clause, objects=[], purposes=[], content=[content])
    if clause.negated or clause.modal:
        return clause
    if clause.objects and context.is_people(clause.objects[0]):
        deed = replace(aim, subjects=clause.objects[:1], link="")
        if verb in verbs.CAUSE | verbs.REQUEST:
            context.others(deed.subjects, context.agents(clause))
            context.request = context.request if verb in verbs.CAUSE else deed
        return deed if verb in verbs.CAUSE else clause
    if verb == "use" and not clause.objects:  # "used to"
        return replace(aim, subjects=clause.subjects, negated=True)
    if verb == "use" or (verb in verbs.TAKE and heads(clause.objects[:1]) & nouns.CHANCES):
        return recast(context, replace(aim, subjects=clause.subjects, link=clause.link))
    context.request = aim if verb in verbs.INTEND else context.request
    return clause


def _plain_verb(context: Context, clause: Clause) -> Clause:
    """A verb that means another in this use."""
    verb = clause.verb
    if verb == "sleep" and clause.after(grammar.WITHIN) and not context.has_people(clause):
        return replace(clause, verb="be")
    participles = (phrase.bare and phrase.head.endswith(("ed", "en")) for phrase in clause.objects)
    if verb == "lay" and all(participles):  # "lay folded"
        return replace(clause, verb="lie", objects=[])
    if verb == "receive" and clause.objects and clause.subjects[0].head in nouns.CONTAINERS:
        places = [("into", clause.subjects[0])]
        return replace(clause, verb="go", subjects=clause.objects, objects=[], places=places)
    if verb in verbs.GATHER and not clause.objects:
        return replace(clause, verb="come")
    if clause.content and (verb == "decide" or (verb == "check" and clause.content[0].link == "that")):
        return replace(clause, verb="see" if verb == "check" else "think")
    they_tumble = verb in verbs.TUMBLE and heads(clause.subjects) == {"they"}
    if they_tumble and not context.is_people(clause.subjects[0]):
        context.things(clause.subjects)
    return clause


def recast(context: Context, clause: Clause) -> Clause:
    """The clause that the frames read, which is most often the same one."""
    elliptic = clause.verb in ("do", "have", "follow", "accompany")
    if elliptic and (whole := _elided(context, clause) or _contrast(context, clause)):
        clause = whole
    elif clause.passive:
        clause = _passive(context, clause)
    else:
        clause = _with_infinitive(context, clause) if clause.purposes else _plain_verb(context, clause)
    if not context.supposing:
        context.deed = clause if clause.verb in verbs.REPEATABLE and context.has_people(clause) else None
    return clause
