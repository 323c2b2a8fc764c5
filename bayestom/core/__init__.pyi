from .files import to_json as to_json
from .files import write_json as write_json
from .files import write_text as write_text
from .progress import show_progress as show_progress
from .stats import Estimate as Estimate
from .stats import mean_interval as mean_interval
from .stats import rate_interval as rate_interval
