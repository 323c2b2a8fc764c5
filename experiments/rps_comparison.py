"""People, a policy without memory, a recurrent policy, language models and Bayes against the seven bots."""

import argparse

import numpy as np
from _language import MEASURED, SMALL, open_model, short_name
from _training import rps_policy
from common import Experiment, data_path, leave_out

import bayestom as bt
from bayestom.core import mean_interval
from bayestom.llm import DEFAULT_MODEL
from bayestom.report import Table, comparison_table, draw_beliefs, draw_players

parser = argparse.ArgumentParser()
parser.add_argument(
    "--model", action="append", help="may be repeated; by default the 360M and the 1.7B model"
)
parser.add_argument(
    "--games", type=int, action="append", help="for each model, how many it plays with a belief"
)
experiment = Experiment(__file__, __doc__, parser)
options, quick = experiment.options, experiment.quick
try:
    import rdata
except ImportError:
    leave_out("reading the people's games needs the extra data")
names = options.model or ([SMALL] if quick else [MEASURED, DEFAULT_MODEL])
games = options.games or ([2] if quick else [10, 4] if options.model is None else [10] * len(names))
task, episodes = bt.load_task("rps-bots", horizon=2 if quick else None), 2 if quick else 140

rounds = rdata.read_rda(data_path("games/rps_v2_data.RData"))["bot_data"]
people, bots = (rounds[rounds.is_bot == side].set_index(["game_id", "round_index"]) for side in (0, 1))
frame = bots.assign(action=people.player_move).reset_index()
log = bt.read_log(
    frame, task, episode="game_id", step="round_index", columns={"partner_action": "player_move"}
)
judged = bt.explain(task, log, name="people")
bot, labels = log.column("bot_strategy")
players = {"people": (judged.played.rewards, np.array([task.hypotheses.index(name) for name in labels])[bot])}

recurrent = rps_policy(task, 7, quick)
agents = {"reactive": "reactive", "recurrent": recurrent, "bayes": "bayes"}
runs = {name: run for name, (run,) in bt.bench(task, agents, episodes=episodes).runs.items()}
result, tables = {"people": {name: part.to_dict() for name, part in judged.parts.items()}}, []
for name, count in zip(names, games, strict=True):
    model = open_model(experiment, name)
    label = short_name(model)
    found = bt.compare(task, {"recurrent": recurrent.watcher(task)}, model=model, episodes=episodes)
    result[label] = found.to_dict()
    tables.append(comparison_table(found))
    runs[f"{label}: its belief, in the planner"] = found.played["llm-raw"]
    # Alone, the model meets few distinct prompts, so its games are cheap. With a belief they are not.
    for kind, played in (("llm", episodes), ("llm-tom", count), ("llm-exact", count)):
        runs[f"{label}: {kind}"] = bt.bench(task, [kind], episodes=played, llm=model).runs[kind][0]

players |= {name: (run.rewards, run.truth[:, 0]) for name, run in runs.items()}
returns = {name: mean_interval(rewards.sum(axis=1)) for name, (rewards, _) in players.items()}
note = "The people were not told the seven rules. Bayes was, and the recurrent policy learned them by play."
drawn = {name: players[name] for name in ("people", *agents)}  # and the last model
drawn[f"{label}, playing alone"] = players[f"{label}: llm"]
drawn[f"the planner, with the belief of {label}"] = players[f"{label}: its belief, in the planner"]
draw_players(task, drawn, note, experiment.figure())
draw_beliefs(found, experiment.figure("beliefs"))
table = Table(
    "Wins less losses, with 95% intervals",
    ["player", "return", "games"],
    [[n, r, r.n] for n, r in returns.items()],
    [note],
)
experiment.record(
    result | {"returns": {n: r.to_dict() for n, r in returns.items()}}, [table, *tables], seeds=[0, 1, 7]
)
