import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.learning import checkpoint, load_policy, load_run
from bayestom.rightofway import evaluate

SAMPLE = Path(__file__).parent.parent / "fixtures" / "checkpoint-v1.npz"
WEIGHTS = "network.policy.bias.npy"
with zipfile.ZipFile(SAMPLE) as _archive:
    MEMBERS = {name: _archive.read(name) for name in _archive.namelist()}
HEADER = json.loads(MEMBERS["header.json"])


def archive(changes):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in (MEMBERS | changes).items():
            if data is not None:
                file.writestr(name, data)
    return content.getvalue()


def with_header(**changes):
    return archive({"header.json": json.dumps(HEADER | changes)})


def saved(save, array):
    content = io.BytesIO()
    save(content, array)
    return content.getvalue()


def test_the_version_1_sample_plays_as_it_did_when_saved():
    run = load_run(SAMPLE)
    assert (run.variant.name, run.variant.units, run.done) == ("tiny", 4, 400)
    assert evaluate(run.policy).metrics() == pytest.approx(run.metrics)


def test_a_checkpoint_is_plain_numpy_and_survives_a_round_trip(run, tmp_path):
    run.save(tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz", allow_pickle=False) as arrays:
        assert arrays["network.cell.weight_hh"].shape == (3 * 64, 64)
    assert load_run(tmp_path / "run.npz").to_bytes() == run.to_bytes()
    assert load_run(tmp_path).metrics == run.metrics
    run.save(tmp_path / "other.npz")
    with pytest.raises(BayestomError, match="folder with 2 checkpoints"):
        load_policy(tmp_path)


BAD_FILES = {
    "empty": (b"", "not a bayestom-checkpoint"),
    "pickle": (pickle.dumps({"weights": [1]}), "not a bayestom-checkpoint"),
    "another npz": (saved(np.savez, np.zeros(3)), "not a bayestom-checkpoint"),
    "cut short": (SAMPLE.read_bytes()[:-200], "damaged or cut short"),
    "one changed weight": (
        SAMPLE.read_bytes().replace(MEMBERS[WEIGHTS], MEMBERS[WEIGHTS][:-4] + bytes(4)),
        "damaged.*CRC",
    ),
    "newer": (with_header(version=3), "version 3.*Upgrade"),
    "missing array": (archive({WEIGHTS: None}), "lacks.*policy.bias"),
    "wrong shape": (archive({WEIGHTS: saved(np.save, np.zeros(6, np.float32))}), r"shape \(5,\)"),
    "NaN": (archive({WEIGHTS: saved(np.save, np.full(5, np.nan, np.float32))}), "finite"),
    "pickled array": (archive({WEIGHTS: saved(np.save, np.array([{}] * 5))}), "damaged.*pickle"),
    "huge network": (with_header(variant=HEADER["variant"] | {"units": 10**9}), "units"),
    "no curve": (with_header(curve={}), "curve"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_checkpoint_is_refused(kind, tmp_path):
    content, words = BAD_FILES[kind]
    (tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(BayestomError, match=f"bad.npz.*{words}"):
        load_policy(tmp_path / "bad.npz")


def test_the_size_limit_applies_after_unpacking(tmp_path, monkeypatch):
    (tmp_path / "big.npz").write_bytes(archive({"padding": bytes(200_000)}))
    monkeypatch.setattr(checkpoint, "MAX_BYTES", 100_000)
    with pytest.raises(BayestomError, match="limit"):
        load_policy(tmp_path / "big.npz")


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["0", "name"]), inner),
    max_leaves=4,
)
SPLICED = st.builds(
    lambda at, new: SAMPLE.read_bytes()[:at] + new + SAMPLE.read_bytes()[at + len(new) :],
    st.integers(0, SAMPLE.stat().st_size),
    st.binary(min_size=1, max_size=8),
)


@given(
    SPLICED | st.builds(lambda key, value: with_header(**{key: value}), st.sampled_from(list(HEADER)), VALUES)
)
def test_any_damage_gives_the_same_weights_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content)
    try:
        policy = load_policy(path)
    except BayestomError as error:
        assert "damaged.npz" in str(error)
    else:
        assert saved(np.save, policy.network.policy.bias) == MEMBERS[WEIGHTS]
