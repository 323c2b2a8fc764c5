"""Questions, compression, salience, groups and storage."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.beliefs import Atom, Belief, CommonKnowledge, Preset, Question, Salience, Tracker, compress
from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.rates import rates_of
from bayestom.inference import Posterior

SAMPLE = Path(__file__).parent.parent / "fixtures" / "tracker_v1.json"
SALLY = (
    "Sally and Anne are in the kitchen. Sally puts the marble in the basket. "
    "Sally leaves. Anne moves it to the box. "
)
LOOK, THINKS = "Where will Sally look for the marble?", "Where does Sally think the marble is?"


def told(story=SALLY, **settings):
    tracker = Tracker(**settings)
    tracker.read(story)
    return tracker


def test_sally_anne_in_closed_form():
    tracker, p = told(), Preset()
    assert tracker.ask(THINKS).probabilities == pytest.approx(
        {"basket": 1 - p.see_absent, "box": p.see_absent, "unknown": 0}
    )
    reply = tracker.ask(LOOK)
    assert reply.probabilities["box"] == pytest.approx(
        p.see_absent * (1 - p.search_lapse) + (1 - p.see_absent) * p.search_lapse
    )
    assert [tracker.events[i].text for i in reply.events] == [
        "Sally puts the marble in the basket.",
        "Anne moves it to the box.",
    ]
    assert "Sally was not there" in reply.explanation and reply.posterior.most_likely() == "basket"
    assert tracker.ask("Does Sally have a false belief?").probabilities["yes"] == pytest.approx(
        1 - p.see_absent
    )


def test_a_search_is_evidence_of_what_was_seen():
    p, saw = Preset(), "Did Sally see Anne move the marble?"
    assert told().ask(saw).probabilities["yes"] == pytest.approx(p.see_absent)
    hit = p.see_absent * (1 - p.search_lapse)
    after = told(SALLY + "Sally returns and looks for the marble in the box.").ask(saw)
    assert after.probabilities["yes"] == pytest.approx(hit / (hit + (1 - p.see_absent) * p.search_lapse))


def test_a_wish_is_read_through_a_false_belief():
    tracker = told(
        "Joe puts the apple in the bag and the pear in the tin. Joe leaves. "
        "Kim swaps the apple and the pear. Joe returns and reaches into the bag."
    )
    assert tracker.ask("What does Joe want?").probabilities["apple"] > 0.95


def test_a_long_absence_keeps_a_belief_frozen():
    assert (
        told(SALLY + "Anne moves it to the tin. Anne moves it to the bag. " * 200).ask(LOOK).answer
        == "basket"
    )


@pytest.mark.parametrize(
    ("choices", "answer"),
    [
        (["A. box", "B. basket"], "B. basket"),
        (["in the box", "In the Basket.", "she has no idea"], "In the Basket."),
        (["tin", "bag"], "unknown"),
    ],
)
def test_choices(choices, answer):
    reply = told().ask(LOOK, choices)
    assert reply.answer == answer and set(reply.probabilities) == set(choices)
    assert sum(reply.probabilities.values()) == pytest.approx(1)


def test_a_counterfactual_equals_the_other_story_and_leaves_this_one_alone():
    tracker = told(SALLY + "Sally returns and looks for the marble in the basket.")
    expected, before = (
        told(SALLY.replace("Sally leaves. ", "")).ask(THINKS).probabilities,
        tracker.ask(THINKS),
    )
    assert tracker.ask("What would Sally think if she had not left?").probabilities == pytest.approx(expected)
    assert tracker.ask(Question("belief", "marble", "Sally", without=[3])).probabilities == pytest.approx(
        expected
    )
    assert tracker.ask(THINKS) == before


def test_a_forecast_mixes_the_futures():
    call = "Anne phones Sally and says that the marble is in the box."
    now, later = told().forecast(THINKS, [(call, 0.25)])
    if_called = told(SALLY + call).ask(THINKS).probabilities["box"]
    assert later.probabilities["box"] == pytest.approx(0.75 * now.probabilities["box"] + 0.25 * if_called)


def test_what_another_thinks_i_think():
    assert told(me="Sally").ask("What does Anne think I think?").answer == "basket"


def test_a_partner_posterior_with_labels_of_ones_own():
    tracker = told(SALLY + "Anne tells Sally that the marble is in the box.")
    trusting = tracker.ask(THINKS)
    tracker.set_partner(
        "anne",
        Posterior.over("aim", {"help": 0.1, "cheat": 0.9}),
        honesty={"aim": {"help": 0.9, "cheat": 0.0}},
    )
    assert (trusting.answer, tracker.ask(THINKS).answer) == ("box", "basket")
    with pytest.raises(BayestomError, match="say what its labels mean"):
        tracker.set_partner("Anne", Posterior.over("aim", ["help"]))


def test_atoms_negate_and_entail():
    box, basket = Atom("marble", "box"), Atom("marble", "basket")
    assert ~~box == box and box.entails(~basket) and box.contradicts(basket) and box.contradicts(~box)
    assert not (~box).entails(basket) and not box.entails(~Atom("key", "basket"))


def chain_of(*holders):
    belief = Atom("marble", "box")
    for holder in reversed(holders):
        belief = Belief(holder, belief)
    return belief


def test_compression_prunes_collapses_and_shares():
    pruned = compress(chain_of(*"ABCDEF"))
    assert (pruned.holders, pruned.confidence) == (tuple("ABCF"), pytest.approx(0.81))
    assert compress(chain_of(*"ABAB")) == CommonKnowledge(frozenset("AB"), Atom("marble", "box"))
    assert compress(chain_of(*"ABC")) is compress(chain_of(*"ABC"))
    assert compress(chain_of(*"ABC")).content is compress(chain_of(*"DBC")).content


def test_the_tracker_compresses_only_what_is_common():
    story = "A1, B1, C1, D1 and E1 are in the hall. A1 puts the key in the jar. "
    tracker, names = told(story), ["A1", "B1", "C1", "D1", "E1"]
    full = tracker.ask(Question("belief", "key", [*names[:3], "E1"])).probabilities["jar"]
    assert tracker.ask(Question("belief", "key", names)).probabilities["jar"] == pytest.approx(0.9 * full)
    assert isinstance(tracker.belief(["A1", "B1"] * 3, "key"), CommonKnowledge)
    tracker.read("A1 leaves. A1 secretly watches B1 move the key to the tin.")
    belief = tracker.belief(["A1", "B1"] * 2, "key")
    assert isinstance(belief, Belief) and belief.atom.value == "jar"


def test_a_belief_has_its_source_and_time():
    tracker = told(SALLY + "Anne tells Sally that the marble is in the box.")
    heard, seen = tracker.belief("Sally", "marble"), tracker.belief("Anne", "marble")
    assert (heard.source, heard.time, seen.source, seen.time) == ("testimony", 5, "observation", 4)


@pytest.mark.parametrize(
    ("factor", "first"), [("similarity", "pen"), ("emotion", "ring"), ("recency", "cup"), ("use", "key")]
)
def test_each_factor_of_salience(factor, first):
    tracker = told(
        "Jo puts the ring in the box. Jo adores the ring. "
        "Jo puts the key in the jar, the pen in the bag and the cup on the shelf."
    )
    tracker.ask("Where does Jo think the key is?")
    weights = Salience(**dict.fromkeys(("similarity", "emotion", "recency", "use"), 0) | {factor: 1})
    assert tracker.recall("pens", "Jo", weights=weights)[0].belief.atom.thing == first


def test_a_charged_belief_is_slower_to_change():
    words = "Anne tells Sally that the marble is in the box."
    calm, charged = told(SALLY + words), told()
    charged.observe(ev.Feel("Sally", -1, 1, "marble"))
    charged.read(words)
    moved = [tracker.ask(THINKS).probabilities["box"] - Preset().see_absent for tracker in (calm, charged)]
    assert moved[1] == pytest.approx((1 - Preset().resistance) * moved[0])


def test_groups():
    tracker = told("Tom is in the kitchen. Uma is in the garden. " + SALLY)
    group = tracker.group("marble")
    assert group.collective == pytest.approx({"box": 0.5, "basket": 0.25, "unknown": 0.25}, abs=0.02)
    assert {frozenset(pair[:2]) for pair in group.conflicts} == {
        frozenset(("Sally", other)) for other in ("Tom", "Anne")
    }
    assert {pair[:2] for pair in group.asymmetries} == {
        (a, b) for a in ("Tom", "Anne") for b in ("Sally", "Uma")
    }
    pair = tracker.group("marble", ["Tom", "Anne"])
    assert group.consensus < 0.01 and group.common_knowledge is None
    assert pair.consensus == pytest.approx(0.99) and pair.common_knowledge.atom.value == "box"
    assert [(item.belief.holder, item.truth) for item in tracker.false_beliefs()] == [("Sally", "box")]


def test_tables_are_made_once_a_preset_and_survive_a_damaged_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESTOM_CACHE", str(tmp_path))
    preset = Preset(see_absent=0.123)
    answers = [told(preset=preset).ask(THINKS).probabilities["box"]]
    made = rates_of.cache_info().misses
    told(SALLY * 2, preset=preset).ask(LOOK)
    assert rates_of.cache_info().misses == made
    (stored,) = tmp_path.rglob("*.json")
    stored.write_text(stored.read_text().replace("0.123", "0.5"))
    answers.append(rates_of.__wrapped__(preset).perception[5, 1, 1])
    assert answers == pytest.approx([0.123, 0.123])


def test_a_saved_tracker_goes_on_as_the_original(tmp_path):
    tracker = told(SALLY + "Blah blah.", seed=3)
    tracker.set_partner("Anne", honesty=0.2)
    tracker.save(tmp_path / "story.json")
    with pytest.raises(BayestomError, match="exists"):
        tracker.save(tmp_path / "story.json")
    loaded = Tracker.load(tmp_path / "story.json")
    for each in (tracker, loaded):
        each.read("She tells Sally that it is in the tin.")
    assert loaded.ask(LOOK) == tracker.ask(LOOK)


def test_the_first_format_still_opens():
    assert Tracker.load(SAMPLE).ask(LOOK).answer == "basket"


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=2),
    max_leaves=5,
)


@given(st.data(), json_values)
def test_a_damaged_file_gives_a_result_or_a_clear_error(tmp_path_factory, data, value):
    document = json.loads(SAMPLE.read_text())
    part = data.draw(st.sampled_from([document, document["preset"], document["names"], *document["events"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        assert Tracker.load(path).events is not None
    except BayestomError as error:
        assert "damaged.json" in str(error)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda t: t.ask("Where will Saly look for the marble?"), "Did you mean 'Sally'"),
        (lambda t: t.ask("Where is the marbel?"), "Did you mean 'marble'"),
        (lambda t: t.ask(Question("belief", "marble", "Ane")), "Did you mean 'Anne'"),
        (
            lambda t: t.ask(Question("belief", "marble", "Anne", attribute="locaton")),
            "Did you mean 'location'",
        ),
        (lambda t: t.ask("Where is the marble if Anne had not left?"), "no event like"),
        (lambda t: t.read(" \n"), "empty"),
        (lambda t: t.read("a\x00b"), "binary"),
        (lambda t: t.read("x" * 2_000_001), "limit"),
        (
            lambda t: t.observe(ev.Leave("Anne"), {"type": "place", "thing": "marble"}),
            "needs the field 'place'",
        ),
        (lambda t: t.observe({"type": "leave", "agnt": "Anne"}), "Did you mean 'agent'"),
        (lambda t: t.observe(ev.Tell("Anne", "marble", "box", "Sally")), "list of names"),
        (lambda t: t.observe(*(ev.Leave(f"P{i}") for i in range(1001))), "1,000 people"),
        (lambda _: Tracker("tomy"), "Did you mean 'tomi'"),
        (lambda _: Tracker().ask(LOOK), "no events"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(act, message):
    tracker = told()
    with pytest.raises(BayestomError, match=message):
        act(tracker)
    assert (tracker.events, tracker.people) == (told().events, ("Sally", "Anne"))
