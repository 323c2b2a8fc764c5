"""The published repeated games, as tables and as logs."""

import warnings

import pandas as pd
from common import ROOT, data_path

import bayestom as bt
from bayestom.core.errors import require
from bayestom.task.logs.log import Log


def gallery_model(name: str) -> bt.Model:
    return bt.load_task(ROOT / "models" / f"{name}.py").model


def read_game(name: str) -> pd.DataFrame:
    """DF2011 (Dal Bo and Frechette 2011) or WXZ2014 (Wang, Xu and Zhou 2014). Neither has reaction times."""
    path = data_path(f"games/{name}.rda")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unknown encoding")
        return require("rdata", "data").read_rda(path)[name].assign(rt=float("nan"))


def as_log(frame: pd.DataFrame, model: bt.Model) -> Log:
    columns = {"action": "other.choice"}
    return bt.read_log(frame, model, subject="id", episode="game", step="period", columns=columns)
