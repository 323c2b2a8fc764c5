"""Goals on a map: against enumeration, and through the command."""

import itertools

import numpy as np
import pytest
from PIL import Image

from bayestom import BayestomError
from bayestom.inverse import infer_goals, parse_map
from tests.inverse import oracles

ROOMS = "A...#.C\n.#..###\n......B\n"
DOOR = "A.#..\nk.d.B\n"


def random_walk(rng, rows, start, moves):
    path = [start]
    for _ in range(moves):
        path.append(oracles.neighbours(rows, path[-1])[rng.integers(4)])
    return path


@pytest.mark.parametrize("seed", range(25))
def test_posteriors_equal_enumeration_on_random_maps(seed):
    rng = np.random.default_rng(seed)
    rows = oracles.random_map(rng)
    region = list(oracles.distances(rows, oracles.find(rows, "A")))
    letters = [letter for letter in "ABC" if oracles.find(rows, letter) in region]
    path = random_walk(rng, rows, region[rng.integers(len(region))], 5)
    rationality, switch_rate = rng.uniform(0, 4), rng.choice([0, 0.1, 0.6, 1])
    trace = infer_goals(parse_map("\n".join(rows)), path, rationality=rationality, switch_rate=switch_rate)
    assert set(trace.unreachable) == set("ABC") - set(letters)
    for moves, posterior in enumerate(trace.posteriors, start=1):
        expected, evidence = oracles.goal_posterior(
            rows, letters, path[: moves + 1], rationality, switch_rate
        )
        assert posterior.marginal() == pytest.approx(dict.fromkeys("ABC", 0) | expected, abs=1e-12)
        assert posterior.log_evidence == pytest.approx(np.log(evidence))


def test_a_goal_comes_back_from_odds_too_small_for_floats():
    there = [(x, 0) for x in range(50, 0, -1)]
    path = there + [(x, 0) for x in range(2, 52)]
    trace = infer_goals(parse_map("A" + "." * 99 + "B"), path, rationality=500)
    assert trace.probs[49].tolist() == [1, 0]
    assert trace.probs[-2] == pytest.approx([0.5, 0.5])
    assert trace.probs[-1] == pytest.approx([0, 1])


def test_fetching_the_key_shows_the_goal_behind_the_door():
    trace = infer_goals(parse_map(DOOR), [(1, 1), (0, 1), (1, 1), (2, 1), (3, 1)], rationality=3)
    assert trace.probs[-1, 1] > 0.999
    with pytest.raises(BayestomError, match=r"row 2: .* locked door at \(2, 1\)"):
        infer_goals(parse_map(DOOR), [(1, 1), (2, 1)])
    assert infer_goals(parse_map(DOOR.replace("k", ".")), [(1, 1), (0, 1)]).unreachable == ("B",)


def test_a_key_is_used_up_by_a_door():
    grid = parse_map("AdkdB")
    by_hand = grid.world((2, 0), by_hand=True)
    assert by_hand.follow(grid.state((2, 0)), ["right", "pick up", "unlock left", "left"])[-1][:2] == (1, 0)
    with pytest.raises(BayestomError, match="step 3: 'unlock right' is not available"):
        by_hand.follow(grid.state((2, 0)), ["pick up", "unlock left", "unlock right"])
    assert grid.partner(by_hand).values()[0].tolist() == [-4, -4]
    assert grid.partner(grid.world((2, 0))).values()[0].tolist() == [-2, -2]


@pytest.fixture
def goals(cli, tmp_path):
    def run(text, cells, *options):
        (tmp_path / "map.txt").write_text(text)
        (tmp_path / "path.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in cells))
        return cli("goals", tmp_path / "map.txt", tmp_path / "path.csv", *options)

    return run


def test_the_command_gives_a_posterior_for_each_move_and_names_the_goal_out_of_reach(goals):
    path = [(2, 2), (2, 2), (3, 2), (4, 2)]
    result = goals(ROOMS, path, "--set", "rationality=2", "--set", "switch_rate=0.1", "--json")
    expected, _ = oracles.goal_posterior(ROOMS.split(), "AB", path, 2, 0.1)
    assert len(result.json["steps"]) == 3
    assert result.json["steps"][-1]["goal"] == pytest.approx(expected | {"C": 0})
    assert result.json["unreachable"] == ["C"]
    assert "Goal C is unreachable" in result.err
    assert "Goal C is unreachable" in goals(ROOMS, path).out


def test_a_moving_ai_map_takes_its_goals_from_options(goals):
    text = "type octile\nheight 2\nwidth 3\nmap\n.G.\n@T.\n"
    found = goals(text, [(1, 0), (2, 0)], "--goal", "home=0,0", "--goal", "work=2,1", "--json").json
    expected, _ = oracles.goal_posterior(["A..", "##B"], "AB", [(1, 0), (2, 0)], 1, 0)
    assert found["steps"][0]["goal"] == pytest.approx({"home": expected["A"], "work": expected["B"]})
    assert "--goal" in goals(text, [(1, 0), (2, 0)]).err


def test_waiting_is_a_fifth_action(goals):
    found = goals("A....\n.....\n....B", [(1, 1), (1, 1)], "--waiting", "--json").json
    assert np.exp(found["log_evidence"]) == pytest.approx(1 / (1 + 2 * np.e + 2 / np.e))


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([(0, 2), (1, 2), (3, 2)], [], "row 4: the path jumps from (1, 2) to (3, 2)"),
        ([(2, 2), (3, 1)], [], "row 3: the path jumps"),
        ([(1, 2), (1, 1)], [], "row 3: the cell (1, 1) is in a wall"),
        ([(0, 2), (-1, 2)], [], "row 3: the cell (-1, 2) is off the map"),
        ([(0, 3), (0, 2)], [], "row 2: the cell (0, 3) is off the map"),
        ([(0, 2), (1.5, 2)], [], "row 3: x must be a whole number"),
        ([(0, 2), (1, "")], [], "row 3: y must be a whole number"),
        ([(0, 2)], [], "no move"),
        ([(0, 2), (1, 2)], ["--set", "rationalty=2"], "Did you mean 'rationality'"),
        ([(0, 2), (1, 2)], ["--set", "rationality=-1"], "rationality must be"),
        ([(0, 2), (1, 2)], ["--set", "rationality=nan"], "rationality must be"),
        ([(0, 2), (1, 2)], ["--set", "switch_rate=2"], "switch_rate must be"),
        ([(0, 2), (1, 2)], ["--set", "lookahead=0"], "lookahead must be"),
        ([(0, 2), (1, 2)], ["--set", "lookahead=1.5"], "lookahead must be"),
        ([(0, 2), (1, 2)], ["--soft"], "soft values may be infinite"),
        ([(0, 2), (1, 2)], ["--goal", "D=4,0"], "the goal D at (4, 0) is in a wall"),
        ([(0, 2), (1, 2)], ["--goal", "A=2,0"], "already has a goal A"),
        ([(0, 2), (1, 2)], ["--goal", "2,0"], "NAME=X,Y"),
        ([(0, 2), (1, 2)], ["--plot", "picture.txt"], ".png"),
    ],
)
def test_bad_input_is_refused_with_its_cause(goals, cells, options, message):
    result = goals(ROOMS, cells, *options)
    assert result.code == 2 and message in result.err


def test_a_pause_in_the_open_and_a_map_without_a_way_are_refused(goals):
    assert "row 3: the path stays in (1, 1)" in goals("A..\n...\n..B", [(1, 1), (1, 1)]).err
    assert "every goal (A, B) is unreachable" in goals("A#..#B", [(2, 0), (3, 0)]).err


def test_the_picture_and_the_animation(goals, tmp_path):
    path = [(1, 1), (0, 1), (1, 1)]
    for name in ("walk.png", "walk.gif"):
        assert goals(DOOR, path, "--plot", tmp_path / name).code == 0
    with Image.open(tmp_path / "walk.png") as picture, Image.open(tmp_path / "walk.gif") as animation:
        assert (picture.format, animation.n_frames) == ("PNG", len(path))
    assert "--overwrite" in goals(DOOR, path, "--plot", tmp_path / "walk.png").err


def test_distances_on_a_published_large_map(data):
    text = data("inverse/64room_000.map").read_text()
    rows = [row.replace("@", "#").replace("T", "#") for row in text.split("\n")[4:] if row]
    grid = parse_map(text).with_goals({"A": (500, 500)})
    world, distance = grid.world(), oracles.distances(rows, (500, 500))
    values = grid.partner(world).values()[:, 0]
    for cell in itertools.islice(distance, 0, None, 997):
        assert values[world.index(cell)] == -distance[cell]
