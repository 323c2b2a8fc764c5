from .episodes import KINDS as KINDS
from .episodes import Cast as Cast
from .episodes import compare as compare
from .episodes import play as play
from .scenarios import read_scenarios as read_scenarios
