from .agents import Agent as Agent
from .agents import ModelPolicy as ModelPolicy
from .agents import plan as plan
from .agents import play as play
from .game import exact_likelihood as exact_likelihood
from .game import task as task
