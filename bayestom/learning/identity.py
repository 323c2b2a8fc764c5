"""The digest that tells whether a kept result was played by the same agent."""

import uuid

import jax
import numpy as np

from bayestom.core.digests import content_digest
from bayestom.learning.policy import LearnedPolicy
from bayestom.rightofway.lane_task import short_digest
from bayestom.task.protocol import Policy

# A result kept under this agent's bare name is of a POMCP without updates, which is another policy.
_REDEFINED = {"prior-only": "prior-only, planning on the prior"}


def agent_digest(agent: Policy | str) -> str:
    """A checkpoint's weights, or a policy's code and state. A policy that cannot be read equals no other."""
    if isinstance(agent, str):
        return _REDEFINED.get(agent, agent)
    if isinstance(agent, LearnedPolicy):
        return short_digest(b"".join(np.asarray(leaf).tobytes() for leaf in jax.tree.leaves(agent.network)))
    return content_digest(agent) or uuid.uuid4().hex
