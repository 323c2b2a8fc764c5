"""`infer` on CSV logs of the dynamic suite, reading included: a million rows against a tenth of that."""

import resource
import tempfile
import time
from pathlib import Path

from bayestom.rightofway import infer, simulate
from bayestom.core.tabular import write_table


def measure(quick: bool) -> dict[str, float]:
    base, seconds = simulate("dynamic", 100 if quick else 7500), []
    infer(base.head(50), "dynamic")  # compilation is not timed
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            path = Path(folder) / "log.csv"
            write_table(
                base.iloc[list(range(len(base))) * copies].assign(
                    episode=[f"{c}-{e}" for c in range(copies) for e in base.episode]
                ),
                path,
            )
            started = time.process_time()
            infer(path, "dynamic")
            seconds.append(time.process_time() - started)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {
        "infer_rows": 10 * len(base),
        "infer_seconds": seconds[1],
        "infer_tenfold_ratio": seconds[1] / seconds[0],
        "infer_peak_megabytes": megabytes,
    }
