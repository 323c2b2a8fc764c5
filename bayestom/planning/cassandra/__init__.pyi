from .reader import read_pomdp as read_pomdp
from .writer import write_pomdp as write_pomdp
