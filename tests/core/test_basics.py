import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from bayestom.core.machine import check_stop, run_threads
from bayestom.core.stats import bootstrap_intervals, calibration, macro_f1, mean_interval, rate_interval
from bayestom.inference import Posterior


def test_help_loads_no_heavy_library():
    program = (
        "import sys, bayestom.cli; bayestom.cli.build_app();"
        "print(*{'jax', 'torch', 'numba', 'pandas', 'matplotlib'} & sys.modules.keys())"
    )
    assert not subprocess.check_output([sys.executable, "-c", program]).strip()


def test_intervals_and_f1_equal_scipys_and_scikit_learns():
    rng = np.random.default_rng(0)
    values, truth, guess = rng.normal(size=9), rng.integers(4, size=60), rng.integers(5, size=60)
    assert mean_interval(values)[1:3] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    for bound in rate_interval(np.arange(20) < 3)[1:3]:  # Wilson's bounds are 1.96 of their own errors away
        assert abs(0.15 - bound) == pytest.approx(1.959964 * np.sqrt(bound * (1 - bound) / 20))
    confusion = np.zeros((4, 5))
    np.add.at(confusion, (truth, guess), 1)
    assert macro_f1(confusion) == pytest.approx(f1_score(truth, guess, labels=range(4), average="macro"))


def test_calibration_error_is_the_planted_overconfidence():
    assert calibration([[0.9, 0.1]] * 10, [0] * 6 + [1] * 4).error == pytest.approx(0.3)


def test_a_new_marginal_keeps_the_conditionals():
    with np.errstate(divide="ignore"):
        joint = Posterior({"a": (0, 1, 2), "b": (0, 1)}, np.log([[0.1, 0.3], [0.6, 0.0], [0.0, 0.0]]))
    changed = joint.with_marginal("a", [0.4, 0.4, 0.2])
    np.testing.assert_allclose(changed.probs, [[0.1, 0.3], [0.4, 0.0], [0.1, 0.1]])


@pytest.mark.parametrize("n", [1, 7, 5000])
def test_the_bootstrap_takes_percentiles_of_seeded_resamples(n):
    values, rng = np.random.default_rng(1).normal(size=n), np.random.default_rng(3)
    means = [values[rng.integers(n, size=n)].mean() for _ in range(300)]
    found = bootstrap_intervals(
        lambda drawn: {"mean": values[drawn].mean(), "none": np.nan}, n, resamples=300, seed=3
    )
    assert found["mean"] == pytest.approx((values.mean(), *np.quantile(means, [0.025, 0.975]), n))


def test_threads_do_every_item_and_pass_on_the_first_failure():
    done = []
    run_threads(done.append, range(50), 3)
    assert sorted(done) == list(range(50))
    with pytest.raises(KeyError, match="1"):
        run_threads({0: "fine"}.__getitem__, range(50), 3)


def test_a_failure_stops_long_work_on_other_threads():
    def work(item):
        while item == 0:
            time.sleep(0.01)
            check_stop()
        raise KeyError(item)

    with pytest.raises(KeyError):
        run_threads(work, [0, 1], 2)
    check_stop()


def test_ctrl_c_ends_a_program_whose_threads_never_would():
    program = (
        "import signal, threading; from bayestom.core.machine import run_threads;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "run_threads(lambda _: print(flush=True) or threading.Event().wait(), range(4), 2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


def test_a_closed_pipe_ends_a_command_quietly():
    command = [sys.executable, "-m", "bayestom", "--version"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


def test_compiled_code_runs_where_no_cache_can_be_written(monkeypatch):
    from numba.core.caching import _CacheLocator

    from bayestom.core.compiled import jit

    def double(number):
        return 2 * number

    def read_only(_locator):
        raise PermissionError

    assert jit()(double).stats.cache_path
    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", read_only)
    compiled = jit(nogil=True)(double)
    assert compiled(21) == 42 and compiled.stats.cache_path is None
