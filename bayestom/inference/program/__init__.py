"""Reading a user's NumPyro functions: their variables, their sites and the priors of their parameters."""

from bayestom.inference.program.conditional import conditional_table
from bayestom.inference.program.function import Program, Values
from bayestom.inference.program.usercode import user_code
from bayestom.inference.program.variables import Domain, Domains, check_size, domains, grid, sizes

__all__ = [
    "Domain",
    "Domains",
    "Program",
    "Values",
    "check_size",
    "conditional_table",
    "domains",
    "grid",
    "sizes",
    "user_code",
]
