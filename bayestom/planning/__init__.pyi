from .belief import Belief as Belief
from .blind import search_sequence as search_sequence
from .bridge import POMCP as POMCP
from .bridge import pomdp_agent as pomdp_agent
from .exact import ExactPlanner as ExactPlanner
from .fast import FastPOMCP as FastPOMCP
from .problem import Plan as Plan
from .problem import Problem as Problem
