from . import diagnostics as diagnostics
