"""Set up a virtual environment in .venv if need be, and run bayestom in it. Needs only Python 3.11+.

python3 run.py bench     any bayestom command, with its options
python3 run.py test      the tests, with any pytest options
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str) -> None:
    """Install the project, unless this pyproject.toml has been installed with these extras."""
    stamp = VENV / f"installed{extras}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(
        f"Setting up {VENV}. This takes a few minutes, once; pip shows each package as it comes.",
        file=sys.stderr,
    )
    has_pip = (
        PYTHON.exists()
        and not subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode
    )
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", VENV], stdout=sys.stderr):
        sys.exit(
            "Could not make a virtual environment. On Debian or Ubuntu, install the package python3-venv."
        )
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit(
            "The installation failed; pip's messages are above. "
            "Except on Linux x86-64 with Python 3.11 or 3.12, "
            "pomdp-py must be built, which needs a C compiler."
        )
    stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bayestom needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        set_up("[test]")
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments[1:]], cwd=ROOT
        )
    set_up("")
    return subprocess.call([PYTHON, "-m", "bayestom", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
