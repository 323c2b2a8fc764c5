"""Real people's priorities in CaSiNo, as a language model infers them, beside the fitted likelihood."""

import numpy as np
from _language import open_model, parser_with_model, short_name
from common import Experiment, data_path

from bayestom.dialogue import StatedLikelihood, TokenLikelihood, casino, fit_temperature, tempered_beliefs
from bayestom.report import accuracy_table, draw_casino

parser = parser_with_model()
parser.add_argument("--speakers", type=int, default=40, help="how many the token likelihood weighs")
parser.add_argument("--stated", type=int, default=2, help="how many of those the stated likelihood weighs")
experiment = Experiment(__file__, __doc__, parser)
speakers = casino.read_speakers(data_path("dialogue/casino/casino_train.json"), labelled=True)
model = open_model(experiment)
networks, for_tokens, for_stated, utterances = 4, experiment.options.speakers, experiment.options.stated, 5
if experiment.quick:
    speakers, networks, for_tokens, for_stated, utterances = speakers[:100], 0, 2, 0, 1

# One speaker from each of some random dialogues. Each half is tempered by a fit on the other half.
dialogues = np.random.default_rng(0).permutation(len(speakers) // 2)[:for_tokens]
chosen = [2 * dialogue + number % 2 for number, dialogue in enumerate(dialogues)]
sample = [speakers[index] for index in chosen]
truth = [casino.ORDERS.index(speaker.order) for speaker in sample]
evidence, skipped = casino.weigh(
    sample, casino.InWords(TokenLikelihood(model, casino.SCENARIO)), utterances=utterances
)
fits = [fit_temperature(evidence[1 - half :: 2], truth[1 - half :: 2]) for half in (0, 1)]
tempered = [tempered_beliefs(rows, fits[number % 2].temperature) for number, rows in enumerate(evidence)]
others = [speaker for index, speaker in enumerate(speakers) if index // 2 not in dialogues]
fitted = casino.FittedLikelihood(others, networks=networks).log_likelihoods(sample)
results = {"fitted": casino.accuracy(sample, [tempered_beliefs(rows) for rows in fitted])}
results["LLM tokens, raw"] = casino.accuracy(sample, [tempered_beliefs(rows) for rows in evidence])
results["LLM tokens, tempered"] = casino.accuracy(sample, tempered)
notes = [f"LLM: {short_name(model)}. Temperatures of the two halves: {fits[0]}; {fits[1]}."]
result = {"model": short_name(model), "temperatures": [fit.to_dict() for fit in fits]}

if for_stated:
    stated = casino.InWords(StatedLikelihood(model, casino.SCENARIO))
    evidence, unusable = casino.weigh(sample[:for_stated], stated, utterances=utterances)
    results["LLM stated, raw"] = casino.accuracy(
        sample[:for_stated], [tempered_beliefs(rows) for rows in evidence]
    )
    flat = np.ptp(np.concatenate(evidence), axis=1) == 0
    notes.append(f"{flat.sum()} of {len(flat)} stated judgements were the same for all six orders.")
    result["flat_stated_judgements"], skipped = [int(flat.sum()), len(flat)], skipped + unusable

notes.append(f"Utterances skipped for an unusable reply: {skipped}.")
draw_casino(
    {name: results[name] for name in ("fitted", "LLM tokens, raw", "LLM tokens, tempered")},
    experiment.figure(),
)
result |= {"skipped": skipped, "likelihoods": {name: scores.to_dict() for name, scores in results.items()}}
experiment.record(result, [accuracy_table(results, notes)], seeds=[0])
