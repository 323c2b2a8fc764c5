"""The order of play, and rows that were left out of a log."""

import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from scipy import special, stats

import bayestom as bt
from bayestom.rightofway import Lane
from bayestom.rightofway.logs import read_log as read_lane_log


def measure(hidden, inputs, params):
    numpyro.sample("y", dist.Normal(hidden.kind))


def track(hidden, inputs, params):
    numpyro.deterministic("last", numpyro.sample("y", dist.Normal(hidden.last)))


def switch(hidden, inputs, params):
    numpyro.sample("y", dist.Normal(numpyro.sample("kind", dist.Bernoulli(0.2 + 0.6 * hidden.kind))))


STEADY = bt.Model(hidden={"kind": (0, 1)}, observed={"y": float}, per_subject=["kind"], step=measure)
WALK = bt.Model(carry={"last": 0.0}, observed={"y": float}, per_subject=["last"], step=track)
WITH_STATE = {
    "a carry": WALK,
    "a changing variable": bt.Model(hidden={"kind": (0, 1)}, observed={"y": float}, step=switch),
    "a world": bt.Task(STEADY, bt.World(lambda state, *_: ({"t": state.t + 1}, 0.0, False), {"t": 0})),
    "tables": None,
}


def played(episodes=(1, 2, 3), *, counts_on=False):
    """Two subjects play three episodes of three steps. The rows are in the order of play."""
    subject, episode, step = np.indices((2, 3, 3)).reshape(3, -1)
    columns = {
        "subject": subject,
        "episode": np.array(episodes)[episode],
        "step": step + 3 * episode * counts_on,
    }
    return pd.DataFrame(columns | {"y": np.random.default_rng(0).normal(size=18)})


def walk_evidence(frame):
    return [stats.norm.logpdf(np.diff(rows.y, prepend=0)).sum() for _, rows in frame.groupby("subject")]


def test_rows_may_be_left_out_where_no_state_changes():
    frame = played().drop([0, 4, 7])
    expected = [
        special.logsumexp([stats.norm(kind).logpdf(rows.y).sum() for kind in (0, 1)], b=0.5)
        for _, rows in frame.groupby("subject")
    ]
    result = bt.infer(STEADY, frame)
    assert result.log_evidence == pytest.approx(expected)
    assert result.to_frame().step.tolist() == frame.step.tolist()


@pytest.mark.parametrize("name", WITH_STATE)
@pytest.mark.parametrize(
    ("lost", "message"),
    [(4, "row 4: episode 2 jumps from step 0 to 2"), (3, "episode 2 starts at step 1, and most start at 0")],
)
def test_a_lost_row_is_refused_where_state_changes(name, lost, message, pytestconfig):
    task = WITH_STATE[name] or bt.load_task(pytestconfig.rootpath / "pomdp" / "helper.pomdp")
    frame = played().drop(lost).assign(action=None, observation=None)
    for log in (frame, bt.read_log(frame, STEADY))[: 1 if name == "tables" else 2]:
        with pytest.raises(bt.BayestomError, match=message):
            bt.infer(task, log)


def test_a_missed_move_counts_in_a_log_without_ids(tmp_path):
    (tmp_path / "log.csv").write_text("trial,y\n1,\n2,0.5\n3,\n\n4,1.5\nexported on Monday,\n")
    for source in (tmp_path / "log.csv", pd.DataFrame({"y": [None, 0.5, None, 1.5]})):
        np.testing.assert_equal(bt.read_log(source, WALK).observed["y"], [np.nan, 0.5, np.nan, 1.5])


@pytest.mark.parametrize("lost", [2, 3])
def test_a_row_lost_between_episodes_is_refused_if_the_state_lasts(lost):
    with pytest.raises(bt.BayestomError, match=r"episode 2 starts at step \d, and the one before ends"):
        bt.read_log(played(counts_on=True).drop(lost), WALK)


@pytest.mark.parametrize(
    ("episodes", "counts_on", "shuffled"),
    [
        (("pre", "during", "post"), False, False),
        (("pre", "during", "post"), True, True),
        ((3, 1, 2), True, True),
        (("day 2", "day 9", "day 10"), False, True),
    ],
)
def test_episodes_are_taken_as_they_were_played(episodes, counts_on, shuffled):
    frame = played(episodes, counts_on=counts_on)
    result = bt.infer(WALK, frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert result.log.episodes.tolist() == 2 * list(episodes)
    assert result.log_evidence == pytest.approx(walk_evidence(frame))


def test_an_order_that_nothing_shows_gives_a_warning_if_it_matters(recwarn):
    frame = played(("pre", "during", "post"))[::-1]
    bt.read_log(frame, STEADY)
    assert not recwarn
    with pytest.warns(UserWarning, match="in the order of their names"):
        bt.read_log(frame, WALK)


def test_the_truth_follows_the_order_of_play():
    frame = played(("pre", "during", "post")).assign(true_kind=lambda rows: (rows.y > 0).astype(int))
    assert bt.infer(STEADY, frame).truth(frame).tolist() == frame.true_kind.tolist()


def test_the_lane_keeps_other_columns_however_odd_they_are(tmp_path, pytestconfig):
    plain = pd.read_csv(pytestconfig.rootpath / "tests" / "fixtures" / "log_v1.csv")
    odd = pd.DataFrame([[[1], {}, None, 1j, "'=1", at or "x"] for at in range(len(plain))])
    odd.columns = ["note", "note", "Note.1", "", 7, None]
    frame = pd.concat([odd, plain.assign(arm=plain.episode % 2)], axis=1)
    frame.to_csv(tmp_path / "log.csv", index=False)
    expected, lane = read_lane_log(plain), Lane("dynamic")
    for source in (frame, tmp_path / "log.csv"):
        log = bt.read_log(source, lane)
        np.testing.assert_equal((log.observed, log.inputs), (expected.observed, expected.inputs))
        assert log.column("arm")[0].tolist() == (log.episodes % 2).tolist()
        assert "arm" not in read_lane_log(source).table
    with pytest.raises(bt.BayestomError, match="jumps from step"):
        bt.read_log(plain.drop(1), lane)
