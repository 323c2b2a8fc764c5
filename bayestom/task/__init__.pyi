from .environment import TaskEnv as TaskEnv
from .episodes import Episodes as Episodes
from .loading import as_task as as_task
from .loading import load_task as load_task
from .loading import read_log as read_log
from .logs.log import Log as Log
from .task import Task as Task
from .world import World as World
