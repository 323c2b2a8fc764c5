from .leaf_values import Leaves as Leaves
from .leaf_values import leaves as leaves
from .solution import Solution as Solution
from .solving import load_solution as load_solution
from .solving import solve as solve
