from . import beliefs as beliefs
from . import dialogue as dialogue
from . import games as games
from . import inference as inference
from . import learning as learning
from . import llm as llm
from . import planning as planning
from . import report as report
from . import rightofway as rightofway
from .core.errors import BayestomError as BayestomError
from .core.errors import ImpossibleObservationError as ImpossibleObservationError
from .core.errors import ModelError as ModelError
from .core.errors import TooLargeError as TooLargeError
from .inference.model import Model as Model
from .task.task import Task as Task
from .task.world import World as World
from .task.loading import load_task as load_task
from .task.loading import read_log as read_log
from .games.repeated import repeated_game as repeated_game
from .study.agents import policy as policy
from .study.benchmark import bench as bench
from .study.explaining import explain as explain
from .study.filtering import infer as infer
from .study.harness import evaluate as evaluate
from .study.simulation import simulate as simulate

__version__: str
