"""Exact, particle, recurrent and language-model beliefs about a partner's style on the lane."""

from _language import open_model, parser_with_model
from common import Experiment

import bayestom as bt
from bayestom import learning
from bayestom.report import comparison_table, draw_beliefs
from bayestom.rightofway import Lane

parser = parser_with_model()
parser.add_argument("--suite", default="dynamic", help="any suite with the five styles")
parser.add_argument("--episodes", type=int, default=104)
parser.add_argument("--memory", type=int, help="earlier steps that the model reads; by default none")
experiment = Experiment(__file__, __doc__, parser)
options, model = experiment.options, open_model(experiment)
lane, episodes, training = Lane(options.suite), options.episodes, 40_000
if experiment.quick:
    lane, episodes, training = Lane("published").changed(horizon=4), 2, 200

recurrent = learning.train("best", training, task=lane, seed=7).policy.watcher(lane)
found = bt.compare(lane, {"recurrent": recurrent}, model=model, episodes=episodes, memory=options.memory)
draw_beliefs(found, experiment.figure())
experiment.record(found.to_dict(), [comparison_table(found)], seeds=[0, 1, 7])
