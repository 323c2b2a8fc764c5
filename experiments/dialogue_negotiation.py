"""Base, SToM and oracle agents in the points negotiation, acting by a planner and by a language model."""

from _language import open_model, parser_with_model, short_name
from common import Experiment

from bayestom.core.progress import progress
from bayestom.core.stats import mean_interval, rate_interval
from bayestom.dialogue import TokenLikelihood, casino, fit_temperature
from bayestom.dialogue.negotiation import Agent, ModelPolicy, plan, play
from bayestom.report import Table, draw_panels

parser = parser_with_model()
parser.add_argument("--games", type=int, default=16, help="how many the language model plays as the policy")
experiment = Experiment(__file__, __doc__, parser)
model = open_model(experiment)
for_fit, for_planner, for_model = (2, 2, 1) if experiment.quick else (200, 1000, experiment.options.games)

# The partner's reply depends only on our last move, so that is all the likelihood needs to remember.
worded = casino.InWords(TokenLikelihood(model, casino.SCENARIO, memory=1))
practice = [play(Agent("stom", plan, worded), 1_000_000 + seed) for seed in range(for_fit)]
fit = fit_temperature(
    [[update.log_likelihood for update in outcome.tracker.updates] for outcome in practice],
    [casino.ORDERS.index(outcome.order) for outcome in practice],
)

result, tables, panels = {"model": short_name(model), "temperature": fit.to_dict()}, [], {}
for name, policy, games in (("planner", plan, for_planner), ("LLM policy", ModelPolicy(model), for_model)):
    if not games:
        continue
    agents = {
        "base": Agent("base", policy),
        "SToM, LLM likelihood": Agent("stom", policy, worded, fit.temperature),
    }
    if policy is plan:
        agents["SToM, exact likelihood"] = Agent("stom", policy)
    agents["oracle"] = Agent("oracle", policy)
    outcomes = {label: [] for label in agents}
    with progress(f"games of the {name}", games) as advance:
        for seed in range(games):
            for label, agent in agents.items():
                outcomes[label].append(play(agent, seed))
            advance(1)
    scores = {
        label: {
            "points": mean_interval([game.points for game in played]),
            "gain": mean_interval(
                [a.points - b.points for a, b in zip(played, outcomes["base"], strict=True)]
            ),
            "deals": rate_interval([game.deal for game in played]),
        }
        for label, played in outcomes.items()
    }
    rows = [
        [label, s["points"], None if label == "base" else s["gain"], s["deals"]]
        for label, s in scores.items()
    ]
    title = f"Points negotiation, {name}: {games} games, with 95% intervals"
    tables.append(
        Table(
            title, ["agent", "points", "paired gain over base", "deals"], rows, [f"LLM: {short_name(model)}."]
        )
    )
    result[name] = {label: {key: value.to_dict() for key, value in s.items()} for label, s in scores.items()}
    for label, s in scores.items():
        panels.setdefault("points, of 27", {})[f"{name}: {label}"] = s["points"]
        panels.setdefault("paired gain over the same policy's base", {})[f"{name}: {label}"] = s["gain"]

draw_panels(panels, "planner: base", experiment.figure())
experiment.record(result, tables, seeds=[0, 1_000_000])
