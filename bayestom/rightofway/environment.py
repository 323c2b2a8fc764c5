"""Right-of-way as the Gymnasium environment `bayestom/RightOfWay-v0`."""

from bayestom.rightofway.simulator import Simulator
from bayestom.rightofway.suites.files import SuiteLike
from bayestom.task.environment import TaskEnv


class RightOfWayEnv(TaskEnv):
    """Once an episode has ended, `info` also has its `scenario`."""

    def __init__(self, suite: SuiteLike = "published", render_mode: None = None) -> None:
        super().__init__(Simulator(suite), bound=2.0)
