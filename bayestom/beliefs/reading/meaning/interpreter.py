"""A sentence to events. Each clause goes to the first frame that lists its verb and fits its shape."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.doubts import is_doubtful, may_have_missed
from bayestom.beliefs.reading.meaning.frames.conditions import distract
from bayestom.beliefs.reading.meaning.frames.table import frames_for
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE, Sentence
from bayestom.beliefs.reading.meaning.recasting import recast, untagged
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError

MAX_CLAUSES = 80  # in one sentence, counting those that an ellipsis repeats
_AHEAD = 30  # events, within which a clause that was passed over may matter


def _background(clauses: list[Clause]) -> list[Clause]:
    """Take out the relative clauses in the perfect, if a "while" or "after" clause would come before them."""
    if len(clauses) < 2 or "trailing" not in clauses[0].marks:
        return []
    found = [inner for inner in clauses[1].earlier if "perfect" in inner.marks]
    clauses[1].earlier = [inner for inner in clauses[1].earlier if inner not in found]
    return found


def _is_called(phrase: Phrase, acts: bool) -> bool:
    """Is this surely someone: a name that `acts`, "a visitor", or "her friend Ola"?"""
    with_role = phrase.words and phrase.words[-1].capital and not nouns.ROLES.isdisjoint(phrase.spelled[:-1])
    return bool(with_role) or (acts and phrase.is_name) or (phrase.head in nouns.ROLES and not phrase.bare)


class Interpreter:
    """Reads sentences into `context.events`."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.context, self._clauses_read = cast, Context(cast, self._interpret), 0
        self._passed_over: dict[str, tuple[int, str]] = {}  # by person: the next event's index, and the text

    def begin(self, text: str) -> Sentence:
        """Start a sentence: the events that follow come from this text."""
        self.context.sentence, self._clauses_read = Sentence(text[:1000], len(self.context.events)), 0
        return self.context.sentence

    def read(self, text: str) -> bool:
        """Take in one sentence, and say whether all of it was understood. What was clear still counts."""
        context, sentence = self.context, self.begin(text)
        try:
            clauses = context.parse(text)
        except UnclearError:
            return False
        if text.endswith("?") or any(c.link in ("if", "unless", "or") and not c.negated for c in clauses):
            return False
        for clause in clauses if clauses and clauses[0].earlier else clauses[1:]:
            self._introduce(clause)
        for clause in (*_background(clauses), *clauses):
            self._try(clause)
        for event in sentence.afterwards:
            context.emit(event)
        return bool(clauses) and not (sentence.doubtful or sentence.owed)

    def _try(self, clause: Clause) -> None:
        """A clause that cannot be read does not stop the others, unless it is part of a claim."""
        try:
            self._interpret(clause)
        except UnclearError:
            if self.context.supposing:
                raise
            self.context.sentence.doubtful = True
            self._keep_in_mind(clause)
            busy = (
                clause.link == "while"
                and "progressive" in clause.marks
                and clause.verb not in verbs.SEE | {"do"}
            )
            if busy and not clause.negated and self.context.has_people(clause):  # whatever they were doing
                distract(self.context, clause, self.context.people(clause.subjects))

    def _introduce(self, clause: Clause) -> None:
        """Clauses out of order may use a pronoun before its name."""
        handles = clause.objects and clause.verb not in verbs.REST | verbs.HOLD
        acts = handles or clause.verb in verbs.SAY | verbs.THINK
        acts = acts or (clause.verb == "have" and bool(clause.earlier))
        for phrase in (subject.owner or subject for subject in clause.subjects):
            if phrase.is_name and (acts or not phrase.initial) and self.context.is_people(phrase):
                self.cast.introduce(phrase)

    def _keep_in_mind(self, clause: Clause) -> None:
        """The people and things of a clause that was not read are still there for the next pronoun."""
        cast = self.cast
        places = [p for part in (clause, *clause.content) for p in part.after(grammar.WITHIN) if p.words]
        for phrase in (*places, *clause.objects, *clause.subjects):
            if known := phrase.words and (cast.find_person(phrase.text) or cast.find_thing(phrase.text)):
                cast.mention(known)
            elif phrase in clause.subjects and _is_called(phrase, bool(clause.objects or clause.content)):
                self.context.others([phrase], [])
            elif phrase.head in nouns.CONTAINERS and phrase.words:
                self.context.things([phrase])
        if not cast.place_of and self.context.has_people(clause):
            self.context.take_up(replace(clause, verb="make", negated=False))

    def _mention(self, clause: Clause) -> None:
        """What did not happen still brings in its people and things."""
        context = self.context
        for phrase in (*clause.after(grammar.PLACING), *clause.objects, *clause.subjects):
            if not (phrase.words and context.is_people(phrase) and (phrase.is_name or not phrase.bare)):
                definite = phrase.determiner == "the" and clause.verb in verbs.PUT | verbs.REST
                context.things([phrase] if definite else [])
            elif clause.link in ("so", "because"):
                self.cast.introduce(phrase)
            else:
                context.people([phrase])

    def _interpret(self, clause: Clause) -> None:
        context = self.context
        self._clauses_read += 1
        clause = clause if clause.verb or clause.subjects else untagged(context, clause)
        if self._clauses_read > MAX_CLAUSES or not clause.verb or not clause.subjects:
            raise UnclearError
        for inner in (*clause.purposes, *clause.later):
            inner.subjects = inner.subjects or clause.subjects
        earlier, clause.earlier = clause.earlier, []
        for inner in earlier:
            if "restrictive" in inner.marks and inner.objects and context.is_placed(inner.objects[-1]):
                continue  # it only says which thing is meant
            (clause.later.append if inner.verb in verbs.SAY else self._try)(inner)
        self._main(recast(context, clause))
        if (clause.objects or clause.verb == "play") and clause.verb not in verbs.PLAIN_JOURNEYS:
            context.take_up(clause)
        for phrase in clause.objects if "fronted" in clause.marks else ():  # "When Eva calls her, she ..."
            if phrase.pronoun in ("he", "she") and phrase.referents:
                self.cast.mention(phrase.referents[0])
        for inner in clause.later:
            retold = inner.link == "where" and "perfect" in inner.marks  # "where he had left it"
            if not retold or inner.verb in verbs.REST | verbs.BUSY:
                self._interpret(inner)

    def _main(self, clause: Clause) -> None:
        context, verb = self.context, clause.verb
        if not self._takes_place(clause):
            return
        if clause.marks & {"long_after", "overnight"} and not context.supposing:
            self._let_time_pass(clause)
        if verb in verbs.ONLY_PEOPLE and (clause.objects or clause.content) and not clause.passive:
            context.people(filter(self._is_stranger, clause.subjects))
        clause.negated |= any(phrase.is_none and context.is_people(phrase) for phrase in clause.subjects)
        clause.negated |= verb in verbs.NEGATED_BY_OBJECT and any(phrase.is_none for phrase in clause.objects)
        if clause.objects[1:] and clause.objects[-1].pronoun == "self":  # "filled it herself"
            clause.objects = clause.objects[:-1]
        if verb in verbs.CARRY_OUT and clause.purposes and not clause.objects:
            self._carry_out(clause, clause.purposes[0])
            return
        start = len(context.sentence.given)
        if not any(frame(context, clause) for frame in frames_for(verb, clause.negated)):
            if not clause.negated:
                raise UnclearError
            self._mention(clause)
        if not (context.supposing or context.sentence.doubtful):
            context.sentence.doubtful = is_doubtful(context, clause, context.sentence.given[start:])
            if len(context.sentence.given) == start:
                self._note_passed_over(clause)

    def _is_stranger(self, phrase: Phrase) -> bool:
        """Is this someone of an unlisted calling, as "a hiker" is?"""
        listed = phrase.head in nouns.PLACES | nouns.WORDINGS | nouns.NOTICES or self.context.known(phrase)
        return bool(phrase.words) and not listed and phrase.head.endswith(tuple(nouns.ROLE_ENDINGS))

    def _note_passed_over(self, clause: Clause) -> None:
        """A clause with a place or an aim that gave no event may yet have taken someone off the scene."""
        goes = clause.after(grammar.TOWARDS) or clause.purposes or clause.marks & grammar.PARTICLES
        if goes and not (clause.negated or clause.modal):
            named = {name for phrase in clause.phrases for name in phrase.referents or ()}
            for name in filter(self.cast.is_person, named - self.cast.away):
                self._passed_over[name] = len(self.context.events), self.context.sentence.text

    def overlooked(self) -> list[str]:
        """The sentences that were passed over, and turn out to be the last word on a bystander."""
        events, passed = self.context.events, sorted(self._passed_over.items())
        return [text for name, (at, text) in passed if may_have_missed(events[: at + _AHEAD], name, at)]

    def _takes_place(self, clause: Clause) -> bool:
        """False of what nearly happens, is an aim or is mere time. What only may happen is unclear."""
        context, cast, marks, verb = self.context, self.cast, clause.marks, clause.verb
        if clause.link == "whether":  # "so that it is in the box" tells where a hidden thing went
            blinded = clause.negated and verb == "see" and not (clause.objects or cast.former)
            return blinded or (verb in verbs.REST and getattr(context.last, "place", None) == ELSEWHERE)
        subject = clause.subjects[0]
        time_passes = subject.head in nouns.TIMES and not (clause.objects or clause.places)
        if marks & {"almost", "nearly"} or (time_passes and not cast.find_person(subject.head)):
            return False
        if clause.modal == "will" and "preterite" in marks:  # "was going to"
            self._mention(clause)
            return False
        ability = clause.modal in ("can", "could") and (clause.negated or verb in verbs.SEE | verbs.HEAR)
        unreal = bool(clause.modal) and not ability
        if unreal and (clause.link in ("so", "because") or verb in verbs.IDLE - verbs.TAKE):
            return False
        earlier = verb in verbs.PUT and marks & grammar.FLASHBACKS
        flashback = earlier and (cast.former or (cast.away and any(map(context.is_placed, clause.objects))))
        datable = subject.head in nouns.OCCASIONS | nouns.FACTS
        scheduled = datable and clause.modal == "will" and verb in verbs.HAS_VALUE
        hedged = marks & grammar.HEDGES and not context.supposing
        if flashback or hedged or (unreal and not (clause.negated or scheduled)):
            raise UnclearError
        return True

    def _let_time_pass(self, clause: Clause) -> None:
        """After "the next day", nobody is presumed to have waited on the scene."""
        context, cast = self.context, self.cast
        agents = context.people(clause.subjects) if context.has_people(clause) else []
        presumed = sorted(cast.staged - cast.entered - cast.away - set(agents))
        context.each([n for n in presumed if n not in context.sentence.text.replace(f"{n}'s", "")], ev.Leave)

    def _carry_out(self, clause: Clause, deed: Clause) -> None:
        """To decide, manage or begin to do something is to do it."""
        if self.context.has_people(clause):
            self.context.agents(clause)
        deed.negated |= clause.negated != (clause.verb == "stop" and "ing" in deed.forms)
        deed.link = clause.link
        deed.marks |= clause.marks & grammar.SECRETLY
        self._interpret(deed)
