"""`infer` on CSV logs of the dynamic suite, reading included: a million rows against a tenth of that."""

import resource
import tempfile
import time
from pathlib import Path

from bayestom.rightofway import infer, simulate


def measure(quick: bool) -> dict[str, float]:
    base, seconds = simulate("dynamic", 100 if quick else 7500), []
    infer(base.head(50), "dynamic")  # compilation is not timed
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            path = Path(folder) / "log.csv"
            episodes = [f"{copy}-{episode}" for copy in range(copies) for episode in base.episode]
            base.iloc[list(range(len(base))) * copies].assign(episode=episodes).to_csv(path, index=False)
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
