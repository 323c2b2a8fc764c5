from .planners import Yardstick as Yardstick
from .planners import oracle as oracle
from .planners import prior_only as prior_only
from .planners import reactive as reactive
