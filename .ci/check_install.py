"""Use an installed bayestom as a new user would. Run it outside the checkout, with no extras."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import bayestom


def run(*arguments: str) -> Any:
    command = Path(sys.executable).with_name("bayestom")
    return json.loads(
        subprocess.run([command, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout
    )


package = Path(bayestom.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not an installed copy"
assert (package / "py.typed").exists()
assert (package / "__init__.pyi").exists()
assert (package / "report" / "templates" / "explanation.html.j2").exists()

agents = run("bench", "--out", "bench")["agents"]
assert len(agents) == 7
assert round(agents["bayes"]["ControlScore"], 4) == 0.6534

game = "--task", "prisoners-dilemma"
bounds = run("solve", *game, "--horizon", "3")
assert 0 <= bounds["upper"] - bounds["lower"] < 0.01

run("simulate", *game, "--episodes", "200", "--subjects", "40", "--out", "log.csv")
tremble = run("fit", "log.csv", *game, "--draws", "100", "--out", "fit.nc")["parameters"]["tremble"]
assert 0.04 < tremble["mean"] < 0.14

Path("map.txt").write_text("A...B\n")
Path("path.csv").write_text("x,y\n2,0\n3,0\n")
assert run("goals", "map.txt", "path.csv")["steps"][0]["goal"]["B"] > 0.8

Path("story.txt").write_text("Sally puts the marble in the basket. Sally leaves. Anne moves it to the box.")
assert run("story", "story.txt", "--ask", "Where will Sally look for the marble?")["answer"] == "basket"
print(f"bayestom {bayestom.__version__} works as installed")
