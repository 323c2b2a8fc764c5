"""What a task is: a model and a world, with the simulator, the planning process and the logs that follow."""

import gymnasium
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register("bayestom/Task-v0", entry_point="bayestom.task.loading:make_environment")
