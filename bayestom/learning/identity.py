"""Digests that tell whether saved work was done on the same suite, or by the same policy."""

import hashlib
import inspect
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np

from bayestom.learning.policy import LearnedPolicy
from bayestom.rightofway.partners.loading import BUILT_IN
from bayestom.rightofway.suites.suite import Suite
from bayestom.task.protocol import Policy


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def suite_digest(suite: Suite) -> str:
    """It covers the scenarios, the rules and a user's partner file, but not the suite's name or place."""
    partner = suite.partner if suite.partner in BUILT_IN else digest(Path(suite.partner).read_bytes())
    return digest(repr(replace(suite, name="", partner=partner)).encode())


def agent_digest(agent: Policy | str) -> str:
    """A checkpoint's weights, or the file that defines a user's policy. What that file imports is not covered."""
    if isinstance(agent, str):
        return agent
    if isinstance(agent, LearnedPolicy):
        return digest(b"".join(np.asarray(leaf).tobytes() for leaf in jax.tree.leaves(agent.network)))
    try:
        source = inspect.getsourcefile(agent if inspect.isroutine(agent) else type(agent))
        return digest(Path(source or "").read_bytes())
    except (TypeError, OSError):
        return "unknown"
