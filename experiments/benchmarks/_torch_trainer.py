"""The recipe `fused` as one would write it in PyTorch: a Python loop over steps, with the simulator in NumPy.

The hand-made parts (teacher, action priors, stall penalty) are the package's own, each compiled for one step.
"""

from typing import Any

import jax
import numpy as np
import torch
from torch import nn

from bayestom.rightofway.paper import shaping

_priors, _penalty, _teacher = map(jax.jit, (shaping.action_priors, shaping.stall_penalty, shaping.teacher))


def _tensor(array: Any) -> torch.Tensor:
    return torch.from_numpy(np.array(array, np.float32))


class Network(nn.Module):
    def __init__(self, ours: Any) -> None:
        """Copy our weights. Our cell has one bias where PyTorch's has two, so the spare is held at zero."""
        super().__init__()
        units = ours.variant.units
        self.cell = nn.GRUCell(ours.num_inputs, units)
        self.cell.weight_ih.data, self.cell.weight_hh.data = (
            _tensor(ours.cell.weight_ih),
            _tensor(ours.cell.weight_hh),
        )
        self.cell.bias_ih.data = _tensor(ours.cell.bias)
        self.cell.bias_hh.data = torch.cat([torch.zeros(2 * units), _tensor(ours.cell.bias_n)])
        self.cell.bias_hh.register_hook(lambda gradient: gradient * (torch.arange(3 * units) >= 2 * units))
        self.heads = nn.ModuleDict()
        for name in ("policy", "style", "reply"):
            layer = getattr(ours, name)
            self.heads[name] = nn.Linear(layer.in_features, layer.out_features)
            self.heads[name].weight.data, self.heads[name].bias.data = (
                _tensor(layer.weight),
                _tensor(layer.bias),
            )

    def forward(self, observation: np.ndarray, memory: torch.Tensor) -> tuple[torch.Tensor, ...]:
        memory = self.cell(torch.from_numpy(observation), memory)
        log_style, log_reply = (self.heads[name](memory).log_softmax(0) for name in ("style", "reply"))
        belief = log_style.exp()
        logits = self.heads["policy"](torch.cat([memory, belief])) + _tensor(
            _priors(observation, belief.detach().numpy())
        )
        return memory, logits.log_softmax(0), log_style, log_reply


def _episode_loss(network: Network, variant: Any, simulator: Any, chance: Any) -> torch.Tensor:
    state, memory, streak = (
        simulator.reset(chance.scenario, chance.first),
        torch.zeros(variant.units),
        np.int32(0),
    )
    style, family = simulator.truth(state), simulator.suite.scenarios[chance.scenario].family
    chosen, extras, payoffs = [], [], []
    while state.outcome == 0:
        t = len(payoffs)
        observation = simulator.observe(state, chance.noise[t])
        memory, log_action, log_style, log_reply = network(observation, memory)
        action = np.argmax(log_action.detach().numpy() + chance.gumbel[t])
        state, step = simulator.step(state, action, chance.steps[t])
        penalty, streak = _penalty(observation, action, streak)
        advice = int(_teacher(observation, style, family == "no_progress_switch"))
        payoffs.append(float(step.reward) - float(penalty))
        chosen.append(log_action[action])
        extras.append(
            variant.teacher_weight * log_action[advice]
            + variant.style_weight * log_style[int(style)]
            + variant.reply_weight * log_reply[int(step.reply)]
            - variant.entropy_bonus * (log_action.exp() * log_action).sum()
        )
    returns = np.array([np.polyval(payoffs[t:][::-1], variant.discount) for t in range(len(payoffs))])
    advantage = _tensor((returns - returns.mean()) / (returns.std() + 1e-6))
    return -(torch.stack(chosen) * advantage + torch.stack(extras)).mean()


def train_in_torch(ours: Any, simulator: Any, block: Any, episodes: int) -> np.ndarray:
    """Train on the first episodes of a block of draws, and return the cell's recurrent weights."""
    torch.set_num_threads(1)
    network = Network(ours)
    optimiser = torch.optim.Adam(network.parameters(), ours.variant.learning_rate)
    for episode in range(episodes):
        optimiser.zero_grad()
        _episode_loss(
            network, ours.variant, simulator, type(block)(*(field[episode, 0] for field in block))
        ).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    return network.cell.weight_hh.detach().numpy()
