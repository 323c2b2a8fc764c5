"""Logs as they come, for a model that is not the lane's."""

import contextlib

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayestom as bt
from bayestom.inference.program.variables import domains
from bayestom.task.logs.reading import Columns, read_variables


def step(hidden, inputs, params):
    numpyro.sample("choice", dist.Bernoulli(jnp.where(hidden.kind == inputs.action, 0.8, 0.3)))
    numpyro.sample("rt", dist.Normal(1.0 + hidden.kind, 0.5))


MODEL = bt.Model(
    hidden={"kind": ("Calm", "Rash")},
    observed={"choice": (-1, 1), "rt": float},
    inputs={"action": ("cooperate", "defect")},
    per_subject=["kind"],
    step=step,
)
NAMES = {
    "subject": "ID",
    "episode": "game",
    "step": "period",
    "columns": {"action": "other.choice", "rt": "RT (s)"},
}
FRAME = pd.DataFrame(
    {
        "ID": ["p10", "p10", "p10", "p2", "p2", "p2"],
        "game": [7, 7, 9, 3, 3, 3],
        "period": [1, 2, 1, 1, 2, 3],
        "choice": [-1, 1, None, 1, 1, -1],
        "other.choice": ["cooperate", None, "defect", "defect", "cooperate", "defect"],
        "RT (s)": [0.5, 1.25, 2.0, None, 1.5, 0.75],
        "arm": ["a", "a", "b", "b", "b", "b"],
    }
)
CSV = FRAME.to_csv(index=False)


def contents(source, **names):
    log = bt.read_log(source, MODEL, **NAMES | names)
    values = [*log.observed.values(), *log.inputs.values(), log.starts, log.episodes]
    return log.subjects.tolist(), [np.nan_to_num(column, nan=-9).tolist() for column in values]


def test_labels_ids_and_gaps_are_read_and_sorted():
    assert contents(FRAME) == (
        ["p2", "p10", "p10"],
        [[1, 1, 0, 0, 1, -1], [-9, 1.5, 0.75, 0.5, 1.25, 2.0], [1, 0, 1, 0, -1, 1], [0, 3, 5, 6], [3, 7, 9]],
    )
    assert [part.tolist() for part in bt.read_log(FRAME, MODEL, **NAMES).column("Arm")] == [
        [1, 0, 1],
        ["a", "b"],
    ]


SAVED = {
    "a.csv": lambda path: path.write_text("Study 1\n\n" + CSV.replace(",,", ",NA,")),
    "b.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", index=False, encoding="cp1252"),
    "c.tsv": lambda path: FRAME[::-1].rename(columns=str.upper).to_csv(path, sep="\t", encoding="utf-16"),
    "d.csv": lambda path: path.write_text(CSV.replace("cooperate", " C").replace("defect", "Defect ")),
    "e.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2),
    "f.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_as_people_save_it_gives_the_clean_result(name, tmp_path):
    SAVED[name](tmp_path / name)
    assert contents(tmp_path / name) == contents(FRAME)


def test_any_order_of_rows_and_columns_gives_the_same_log():
    @given(st.permutations(range(len(FRAME))), st.permutations(list(FRAME)), st.integers(-5, 500))
    def check(rows, columns, first):
        assert contents(FRAME.iloc[rows][columns].assign(period=FRAME.period + first)) == contents(FRAME)

    check()


def test_a_damaged_log_gives_a_result_or_a_clear_error(tmp_path):
    @given(st.integers(0, len(CSV)), st.integers(0, 20), st.text('",;\n=.-019aé\t', max_size=5))
    def check(at, cut, inserted):
        (tmp_path / "log.csv").write_text(CSV[:at] + inserted + CSV[at + cut :], encoding="utf-8")
        with contextlib.suppress(bt.BayestomError):
            assert contents(tmp_path / "log.csv")[0]

    check()


@pytest.mark.parametrize(
    ("column", "row", "value", "message"),
    [
        ("choice", 3, 0, r"row 5: unknown choice '0'.*column 'choice'"),
        ("RT (s)", 1, "fast", r"row 3: 'fast' is not a finite number.*column 'rt_\(s\)'"),
        ("RT (s)", 1, "1,250", "row 3: the comma in '1,250' may mark decimals or thousands"),
        ("ID", 2, "P10", "'p10' and 'P10' differ only in case|'P10' and 'p10' differ only in case"),
        ("ID", 2, "NA", "row 4: id is missing"),
        ("period", 1, 1, "row 3: duplicate step 1 of episode 7"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(column, row, value, message, tmp_path):
    frame = FRAME.astype(object)
    frame.loc[row, column] = value
    frame.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(bt.BayestomError, match=message):
        contents(tmp_path / "log.csv")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"subject": "person"}, "no column person"),
        ({"subject": None}, "kind lasts across a subject's episodes"),
        ({"columns": {"acton": "other.choice"}}, "Did you mean 'action'"),
    ],
)
def test_a_wrong_name_is_refused(names, message):
    with pytest.raises(bt.BayestomError, match=message):
        contents(FRAME, **names)


def test_the_evidence_is_by_subject_and_equals_the_closed_form():
    from scipy.stats import norm

    result, expected = bt.infer(MODEL, bt.read_log(FRAME, MODEL, **NAMES)), []
    for subject in ("p2", "p10"):
        by_kind = np.ones(2)
        for choice, action, rt in FRAME[subject == FRAME.ID].iloc[:, 3:6].itertuples(index=False):
            agrees = (
                np.full(2, 0.55)
                if pd.isna(action)
                else np.where(np.arange(2) == (action == "defect"), 0.8, 0.3)
            )
            by_kind *= 1 if pd.isna(choice) else agrees if choice == 1 else 1 - agrees
            by_kind *= 1 if pd.isna(rt) else norm.pdf(rt, [1, 2], 0.5)
        expected.append(np.log(by_kind.mean()))
    assert result.log_evidence == pytest.approx(expected)
    assert result.to_frame().columns.tolist() == [
        "subject",
        "episode",
        "step",
        "surprise",
        "kind=Calm",
        "kind=Rash",
    ]
    assert result.to_xarray().p_kind.shape == (3, 3, 2)


def test_simulated_subjects_keep_what_lasts_and_the_truth_lines_up(tmp_path):
    log = bt.simulate(MODEL, 22, subjects=8, horizon=3)
    assert len(log) == 66 and log.groupby("subject").true_kind.nunique().max() == 1 < log.true_kind.nunique()
    log[::-1].to_csv(tmp_path / "log.csv", index=False)
    truth = bt.infer(MODEL, tmp_path / "log.csv").truth(pd.read_csv(tmp_path / "log.csv"))
    assert truth.tolist() == log.true_kind.cat.codes.tolist()


@pytest.mark.parametrize(
    ("labels", "cells", "expected"),
    [
        (float, [True, "FALSE", 2], [1, 0, 2]),
        (int, [3, 0, 12], [3, 0, 12]),
        (bool, [1, "no", True], [1, 0, 1]),
        ((1, 0), [True, False, 1], [0, 1, 0]),
        (np.arange(4) * 0.1, [0.3, 0.1, 0], [3, 1, 0]),
        ((0.1, 0.7), np.float32([0.7, 0.1, 0.7]).astype(float), [1, 0, 1]),
    ],
)
def test_flags_and_rounded_numbers_are_read(labels, cells, expected):
    log = read_variables(pd.DataFrame({"x": cells}), domains({"x": labels}), {}, ["x"], Columns())
    assert log.observed["x"].tolist() == expected


@pytest.mark.parametrize(("labels", "cell"), [((0.1, 0.3), 0.3001), ((1e7, 2e7), 1e7 + 1), ((-1, 1), False)])
def test_a_number_that_is_only_near_a_label_is_refused(labels, cell):
    with pytest.raises(bt.BayestomError, match="unknown x"):
        read_variables(pd.DataFrame({"x": [cell]}), {"x": labels}, {}, ["x"], Columns())
