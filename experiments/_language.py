"""What the experiments with a language model share. Replies are cached, so a stopped run resumes."""

import argparse
from functools import cache

from common import Experiment, leave_out

from bayestom import BayestomError, llm

MEASURED, SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"


def parser_with_model() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", help=f"a folder, a hub name or NAME@ENDPOINT (default: {MEASURED})")
    return parser


def open_model(experiment: Experiment, name: str | None = None) -> llm.LanguageModel:
    """The named model. Without a name, ours; and if that cannot be had, the experiment is left out."""
    if name:
        return _load(name)
    if experiment.options.model:
        model = _load(experiment.options.model)
        if experiment.options.record:  # a chosen model's record stands beside the usual one
            experiment.name += f"_{short_name(model)}"
        return model
    try:
        return _load(SMALL if experiment.quick else MEASURED)
    except BayestomError as error:
        leave_out(str(error))


def short_name(model: llm.LanguageModel) -> str:
    return model.name.rstrip("/").rpartition("/")[2]


_load = cache(llm.load)
