"""What it means that people go somewhere: they leave, arrive, or go for a thing."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.searching import sought
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, heads


def is_elsewhere(phrase: Phrase) -> bool:
    """As "another room" is."""
    other = phrase.determiner == "another" or not {"other", "next", "different"}.isdisjoint(phrase.spelled)
    return other and phrase.head in nouns.ROOMS


def enter(
    context: Context, agents: list[str], room: str | None = None, *, back: bool = False, already: bool = False
) -> bool:
    """Whoever was away, and comes to no named room, comes back. Whoever comes back had been away."""
    cast = context.cast
    for agent in agents:
        if (
            (back or not (room or already or agent in cast.entered))
            and agent in cast.left_behind
            and agent not in cast.away | cast.watchers
        ):
            context.emit(ev.Witness(agent, False))
        context.emit(ev.Enter(agent, room, back or (room is None and agent in context.cast.away), already))
    return True


class Journey:
    """The people who move in one clause, with their company."""

    def __init__(self, context: Context, clause: Clause) -> None:
        self.context, self.cast, self.clause = context, context.cast, clause
        homecoming = clause.verb in ("come", "get", "arrive") and "home" in clause.marks
        self.returns = homecoming or "back" in clause.marks or clause.verb in verbs.RETURN
        arrives = self.returns or clause.verb in verbs.ENTER
        agents = context.agents(
            clause, (self.cast.away or self.cast.left_behind) if arrives else context.asked
        )
        context.asked = []
        arrived = self.cast.entered - self.cast.away if "in" in clause.marks else ()  # "comes in with him"
        agents += [name for name in context.others(clause.after({"with"}), agents) if name not in arrived]
        self.agents = agents

    def is_stealthy_return(self) -> bool:
        """Do they slip back, with someone on the scene to hide from?"""
        stealthy = self.returns and self.clause.marks & grammar.SECRETLY
        if not (stealthy and self.cast.away.issuperset(self.agents)):
            return False
        return not (self.cast.former and self.cast.away.issuperset(self.cast.recent_people))

    def _carry(self) -> None:
        luggage = self.context.named_things(self.clause.after({"with"}), "it", "they")
        for thing in self.context.things(luggage):
            if thing in self.cast.place_of and self.agents:
                self.context.emit(ev.Place(thing, self.agents[0], self.agents[0]))

    def depart(self, room: str | None = None) -> bool:
        context, clause = self.context, self.clause
        self._carry()
        for agent in self.agents:
            context.emit(ev.Leave(agent, room))
            if clause.pluperfect and clause.link not in grammar.SUBORDINATORS:  # "had already left"
                context.backdate(ev.Witness(agent, False))
        for phrase in clause.after({"for", "to", "into"}):
            if context.is_room(phrase) and not is_elsewhere(phrase) and (target := context.room(phrase)):
                context.each(self.agents, ev.Enter, target)
        return True

    def _go_for(self, place: str, things: list[str]) -> bool:
        """Going to a container is a search if it has a purpose, is direct, or is done on returning."""
        enter(self.context, [agent for agent in self.agents if agent in self.cast.away])
        direct = things or self.clause.marks & {"straight", "directly"}
        searchers = [agent for agent in self.agents if direct or agent in self.cast.returned]
        return self.context.each(searchers, ev.Search, place, *things[:1])

    def _go_to_people(self, goal: Phrase) -> bool:
        verb, stranger = self.clause.verb, bool(goal.words) and not self.cast.find_person(goal.text)
        visit = stranger and self.cast.place_of and not (self.returns or verb in ("join", "come", "approach"))
        if visit or self.clause.marks & grammar.OUT:  # a stranger's name may also be a town's
            return self.depart()
        self.context.others([goal], self.agents)
        return verb not in ("join", "rejoin") or enter(self.context, self.agents)

    def arrive(self, preposition: str, goal: Phrase) -> bool:
        context, cast, agents = self.context, self.cast, self.agents
        if context.is_people(goal) and (goal.head not in nouns.ELSEWHERE or cast.find_person(goal.head)):
            return self._go_to_people(goal)
        if goal.head in ("bed", "sleep") and goal.bare:
            return context.each(agents, ev.Attend, False)
        to_the_house = goal.head == "house" and not (preposition == "at" or goal.owner or self.returns)
        if is_elsewhere(goal) or (to_the_house and (cast.staged - cast.away).issuperset(agents)):
            return self.depart()
        room, things = context.room(goal) if goal.words else context.place(goal), sought(context, self.clause)
        if room is not None:
            holds, is_room = cast.is_container(room) or room in cast.holders, cast.is_room(room)
            if (holds and (things or not is_room)) or (not is_room and things and things[0] in cast.place_of):
                return self._go_for(room, things)
            if not (is_room or holds) and room in cast.place_of:
                return enter(context, sorted(cast.away.intersection(agents))) and context.each(
                    agents, ev.See, room
                )
            if not is_room and goal.head in nouns.FURNITURE | nouns.VIEWPOINTS:
                return True
        back = self.returns and (goal.head not in nouns.ELSEWHERE or self.clause.verb == "rejoin")
        if preposition == "to" and self.clause.verb not in verbs.ENTER and not back and cast.place_of:
            context.stage(agents)  # to go is to have been here
        self._carry()
        return enter(context, agents, room, back=back) and context.wish(agents, things)

    def _goes_indoors(self) -> bool:
        """Is "goes in" a way of leaving, because the story is set outdoors?"""
        cast, verb, marks = self.cast, self.clause.verb, self.clause.marks
        staged = "in" in marks and cast.staged.issuperset(self.agents)
        handlers = {agent for agent, _ in cast.left_in}  # they are on the scene, so they cannot be joining it
        goes_in = staged and verb == "go" and (cast.entered - handlers).isdisjoint(self.agents)
        indoors = goes_in or marks & {"inside", "indoors"}
        inwards = indoors and (verb not in verbs.ENTER or "in" in marks) and not self.returns
        goes = inwards or (staged and self.clause.after({"for"}))
        return bool(goes and cast.place_of) and cast.away.isdisjoint(self.agents)

    def without_a_place(self) -> bool:
        """A journey that names no goal or source: "goes out", "comes in", "goes for a walk"."""
        context, cast, clause, agents = self.context, self.cast, self.clause, self.agents
        verb, marks = clause.verb, clause.marks
        comes_back = self.returns and cast.away.issuperset(agents)
        comes = comes_back or (verb == "come" and marks & {"upstairs", "downstairs"})
        if marks & grammar.OUT and not comes:
            return self.depart()
        if passed := list(filter(context.is_room, clause.after({"by", "through", "past"}))):
            return self.arrive("into", passed[0])
        if self._goes_indoors():
            return self.depart()
        turns_up = verb in ("show", "turn") and "up" in marks
        inwards = marks & {"in", "inside", "indoors", "by", "past"}
        if not (verb in verbs.ENTER or self.returns or turns_up or inwards):
            return self._errand()
        apart = "alone" in marks or (set(agents) < set(cast.group) and cast.left_behind.isdisjoint(agents))
        if self.returns and apart and cast.away.isdisjoint(agents):  # so they had all gone
            context.each([name for name in cast.group if name not in cast.away], ev.Leave)
        self._carry()
        all_along = clause.pluperfect and bool(clause.after({"with"}))  # "had come in with Ann"
        enter(context, agents, back=self.returns, already=all_along)
        return context.wish(agents, sought(context, clause))

    def _errand(self) -> bool:
        """A journey with no direction at all. Merely walking about changes nothing."""
        context, clause, verb = self.context, self.clause, self.clause.verb
        aims = [aim for aim in clause.purposes if aim.verb in verbs.PUT - verbs.TAKE]
        if any(context.is_placed(phrase) for aim in aims for phrase in aim.objects):
            raise UnclearError  # "goes to move it" leaves open whether it was moved
        things = sought(context, clause)
        if things and things[0] in self.cast.place_of:
            if sources := [phrase for aim in clause.purposes for phrase in aim.after(grammar.FROM)]:
                return context.each(self.agents, ev.Search, context.place(sources[0]), things[0])
            return context.wish(self.agents, things)
        if verb == "get" and "up" in clause.marks:
            return context.each(self.agents, ev.Attend)
        if verb not in verbs.GO - verbs.NEEDS_PARTICLE:
            raise UnclearError
        routes = heads(clause.after({"up", "down", "across", "along"})) - nouns.FURNITURE - nouns.ROOMS
        just_goes = not clause.places[clause.fronted :] and not clause.marks & {"up", "over"}
        goes = verb == "go" and (routes or things or just_goes or any(p.bare for p in clause.after({"on"})))
        outing = heads(phrase for _, phrase in clause.places) & (nouns.ELSEWHERE | nouns.OUTINGS)
        leaves = goes or outing or clause.objects or clause.purposes or "home" in clause.marks
        return not leaves or self.depart()
