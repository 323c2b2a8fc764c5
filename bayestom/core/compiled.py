"""Compiling with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(**options)`, which keeps its machine code on disk if any cache folder can be written."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(**options)(function)
        # Numba raises RuntimeError when it finds no folder. Under NUMBA_DISABLE_JIT it compiles nothing.
        if not numba.config.DISABLE_JIT:
            with suppress(RuntimeError):
                compiled.enable_caching()
        return compiled

    return compile_lazily
