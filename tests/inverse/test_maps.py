"""Reading maps and paths as people save them, and line of sight."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.core.errors import TooLargeError
from bayestom.inverse import parse_map, read_map, read_path, visible_share
from tests.inverse import oracles

SEEDS = st.integers(0, 10_000)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r", " \n", "\n\n"])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("maps") / "saved.txt"


@given(
    SEEDS,
    ENCODINGS,
    LINE_ENDS,
    st.sampled_from(["", "\n", "The office, second floor\n\n"]),
    st.sampled_from(["", " ", ",", ";", "\t"]),
    st.sampled_from(["", "    "]),
)
def test_a_map_reads_the_same_however_it_is_saved(file, seed, encoding, end, title, between, indent):
    rows = oracles.random_map(np.random.default_rng(seed))
    file.write_bytes((title + "".join(indent + between.join(row) + end for row in rows)).encode(encoding))
    grid = read_map(file)
    assert grid.floor.tolist() == [[cell != "#" for cell in row] for row in rows]
    assert grid.goals == {letter: oracles.find(rows, letter) for letter in "ABC"}


@given(SEEDS, ENCODINGS, LINE_ENDS, st.booleans())
def test_a_moving_ai_map_reads_the_same_however_it_is_saved(file, seed, encoding, end, shouting):
    cells = np.random.default_rng(seed).choice(list(".GS@OTW"), (3, 4))
    header = ["type octile", "height 3", "width 4", "map"]
    lines = [line.upper() if shouting else line for line in header] + ["".join(row) for row in cells]
    file.write_bytes(end.join(lines).encode(encoding))
    grid = read_map(file)
    assert (grid.floor == np.isin(cells, list(".GS"))).all() and not grid.goals


@given(st.text("#.ABkd x\n\t,", max_size=30))
def test_any_text_is_a_map_or_a_clear_error(text):
    try:
        grid = parse_map(text)
    except BayestomError as error:
        assert str(error).startswith("the map")
    else:
        assert (~grid.floor).sum() == text.count("#")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A..\n..\n..B", "line 2: this row has 2 cells"),
        ("A..\n.x.\n", "line 2, column 2: 'x'"),
        ("A.#\n. .\n", "line 2, column 2: ' '"),
        ("A..\n\n..A", r"line 3: the goal A is at both \(0, 0\) and \(2, 1\)"),
        ("\n \n", "no rows"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..", "height is 2, but its header says 3"),
        ("type octile\nheight 1\nwidth 2\nmap\n.A", "line 5, column 2"),
    ],
)
def test_a_faulty_map_is_refused_with_its_line(text, message):
    with pytest.raises(BayestomError, match=message):
        parse_map(text)


def test_a_huge_map_is_refused():
    with pytest.raises(TooLargeError):
        parse_map(("." * 1500 + "\n") * 1500)


@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 999)), min_size=1, max_size=6),
    ENCODINGS,
    LINE_ENDS,
    st.sampled_from([",", ";", "\t", ", "]),
    st.sampled_from(["", "Walk of Tuesday\n"]),
    st.sampled_from(["{}", "{}.0", "{:.18e}", '"{}"']),
    st.sampled_from([("x", "y"), ("X", "Y"), (" x", "# y ")]),
)
def test_a_path_reads_the_same_however_it_is_saved(file, cells, encoding, end, between, title, number, names):
    rows = [["time", names[1], names[0]], *(["noon", number.format(y), number.format(x)] for x, y in cells)]
    file.write_bytes((title + "".join(between.join(row) + end for row in rows)).encode(encoding))
    assert list(read_path(file).values()) == cells


def share_of_clear_rays(rows, viewer, target, rng, rays=3000):
    """Aim at random points of the target, and test each ray against each wall's square."""
    start = np.array(viewer, dtype=float)
    direction = (np.array(target) + rng.uniform(-0.5, 0.5, (rays, 2)) - start)[:, None]
    walls = np.array([(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "#"])
    near, far = np.sort([(walls + side - start) / direction for side in (-0.5, 0.5)], axis=0)
    enters, leaves = near.max(axis=2).clip(0, None), far.min(axis=2).clip(None, 1)
    return 1 - (enters < leaves).any(axis=1).mean()


def test_the_visible_share_is_that_of_clear_rays():
    rng, partly_seen = np.random.default_rng(0), 0
    for _ in range(80):
        rows = oracles.random_map(rng, "AB")
        ends = oracles.find(rows, "A"), oracles.find(rows, "B")
        share = visible_share(parse_map("\n".join(rows)), *ends)
        error = np.sqrt(share * (1 - share) / 3000)
        assert share_of_clear_rays(rows, *ends, rng) == pytest.approx(share, abs=4 * error + 1e-9)
        partly_seen += 0 < share < 1
    assert partly_seen > 10


def test_a_door_hides_what_lies_behind_it():
    grid = parse_map(".d.")
    assert [visible_share(grid, (0, 0), (x, 0)) for x in range(3)] == [1, 1, 0]
