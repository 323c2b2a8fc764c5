"""The SToM paper's Table 1, for any policy, partner and judge: base, SToM and oracle agents in SOTOPIA.

With --policy it plays every scenario for up to 20 turns. Without, it is a short demonstration on a small
local model, whose scores mean nothing.
"""

from pathlib import Path

from _language import open_model, parser_with_model, short_name
from common import Experiment, data_path, leave_out

from bayestom import BayestomError
from bayestom.core.progress import progress
from bayestom.dialogue.sotopia import KINDS, Cast, compare, package, play, read_scenarios
from bayestom.report import Table

parser = parser_with_model()
for role, default in {"policy": "model", "partner": "policy", "judge": "partner", "mind": "judge"}.items():
    parser.add_argument(f"--{role}", help=f"the {role}'s model (default: as --{default})")
parser.add_argument(
    "--scenarios", type=Path, help="a folder with envs.json, agents.json, env_agent_combos.json"
)
parser.add_argument("--hard", type=Path, help="a JSON list of SOTOPIA-Hard's environment ids")
parser.add_argument(
    "--likelihood", choices=["stated", "tokens"], help="default: stated; tokens in the demonstration"
)
parser.add_argument("--temperature", type=float, default=1.0, help="the likelihood's")
parser.add_argument("--pairings", type=int, default=1, help="pairs of characters for each environment")
parser.add_argument("--limit", type=int, help="play only this many scenarios, evenly spread")
parser.add_argument("--seed", type=int, default=0)
experiment = Experiment(__file__, __doc__, parser)
options = experiment.options
real = bool(options.policy or options.model) and not experiment.quick
try:
    package.module("server")
except BayestomError as error:
    leave_out(str(error))

scenarios = read_scenarios(
    options.scenarios or data_path("dialogue/sotopia"), hard=options.hard, pairings=options.pairings
)
limit = max(1, options.limit or (len(scenarios) if real else 1 if experiment.quick else 3))
scenarios = scenarios[:: max(1, len(scenarios) // limit)][:limit]
turns, characters = (20, 800) if real else (2, 12) if experiment.quick else (4, 80)

name, models = None, {}
for role in ("policy", "partner", "judge", "mind"):
    name = getattr(options, role) or name
    models[role] = open_model(experiment, name)
cast = Cast(
    **models,
    likelihood=options.likelihood or ("stated" if real else "tokens"),
    temperature=options.temperature,
)

episodes = []
with progress("episodes", len(scenarios) * len(KINDS)) as advance:
    for scenario in scenarios:
        for kind in KINDS:
            episodes.append(
                play(scenario, kind, cast, max_turns=turns, max_characters=characters, seed=options.seed)
            )
            advance(1)

hard = {scenario.name for scenario in scenarios if scenario.hard}
splits = {"SOTOPIA-All": compare(episodes)}
if hard:
    splits["SOTOPIA-Hard"] = compare([episode for episode in episodes if episode.scenario in hard])
skipped = sum(episode.beliefs["skipped"] for episode in episodes if episode.beliefs)
names = {role: short_name(model) for role, model in models.items()}
setting = f"{', '.join(f'{role}: {name}' for role, name in names.items())}. At most {turns} turns."
result = {"models": names, "likelihood": cast.likelihood, "max_turns": turns, "skipped_utterances": skipped}
tables = []
for split, found in splits.items():
    columns = found.scores | {f"{kind} - base": gains for kind, gains in found.gains.items()}
    rows = [[dimension, *(column[dimension] for column in columns.values())] for dimension in columns["base"]]
    notes = [
        setting,
        f"Scenarios dropped for an unusable reply: {found.dropped}. Utterances that SToM skipped: {skipped}.",
    ]
    notes += (
        []
        if real
        else ["A demonstration that the loop runs: a judge this small says nothing about the agents."]
    )
    count = columns["base"]["overall"].n
    title = f"{split}: {count} environments, with 95% intervals; the differences are paired"
    tables.append(Table(title, ["dimension", *columns], rows, notes))
    result[split] = {name: {d: e.to_dict() for d, e in column.items()} for name, column in columns.items()}
    result[split]["dropped"] = found.dropped
# The dialogues quote the scenarios, so they are kept only for a user's own run.
kept = ("scenario", "kind", "scores", "fault", *(("turns", "beliefs") if real else ()))
result["episodes"] = [{key: getattr(episode, key) for key in kept} for episode in episodes]
experiment.record(result, tables, seeds=[options.seed])
