from .detours import Detours as Detours
from .frame import AnyBelief as AnyBelief
from .frame import Frame as Frame
from .frame import Point as Point
from .frame import frame_of as frame_of
from .frame import last_outcome as last_outcome
from .starts import Start as Start
from .starts import Starts as Starts
