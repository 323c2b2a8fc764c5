"""Line of sight on a map: how much of one cell can be seen from the centre of another."""

import numpy as np

from bayestom.inverse.grid import Cell, GridMap

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def visible_share(grid: GridMap, viewer: Cell, target: Cell) -> float:
    """The exact share of the square `target` that no wall or door hides from the centre of `viewer`.

    Sight has no limit of range or direction.
    """
    for cell in (viewer, target):
        grid.check_floor(cell, "the cell")
    offset = np.subtract(target, viewer)
    if not offset.any():
        return 1.0
    # Turn the map so that the viewer is at the origin, and looks at the target along the first axis.
    x, y = offset / np.hypot(*offset)
    turn = np.array([[x, -y], [y, x]])
    square = (offset + _CORNERS) @ turn
    blocks = (_blocks_between(grid, viewer, target)[:, None] - viewer + _CORNERS) @ turn
    shadows = np.arctan2(blocks[..., 1], blocks[..., 0])
    angles = np.arctan2(square[:, 1], square[:, 0])
    gaps = _gaps(angles.min(), angles.max(), shadows.min(axis=1), shadows.max(axis=1))
    return round(sum((_area_below(square, high) - _area_below(square, low) for low, high in gaps), 0.0), 12)


def _blocks_between(grid: GridMap, viewer: Cell, target: Cell) -> np.ndarray:
    """The walls and doors in the rectangle that two cells span, as rows (x, y). No other is in the way."""
    low, high = np.minimum(viewer, target), np.maximum(viewer, target) + 1
    opaque = ~grid.floor
    for x, y in grid.doors - {tuple(viewer), tuple(target)}:
        opaque[y, x] = True
    return np.argwhere(opaque[low[1] : high[1], low[0] : high[0]].T) + low


def _gaps(low: float, high: float, starts: np.ndarray, ends: np.ndarray) -> list[tuple[float, float]]:
    """The parts of the interval from `low` to `high` that no shadow covers."""
    gaps = []
    for start, end in [*sorted(zip(starts, ends, strict=True)), (high, high)]:
        if low < min(start, high):
            gaps.append((low, min(start, high)))
        low = max(low, end)
    return gaps


def _area_below(polygon: np.ndarray, angle: float) -> float:
    """The area of the part of a convex polygon that lies clockwise of the ray at `angle`."""
    heights = polygon @ [-np.sin(angle), np.cos(angle)]
    kept = []
    for at in range(len(polygon)):
        before, now = heights[at - 1], heights[at]
        if before * now < 0:
            kept.append(polygon[at - 1] + (polygon[at] - polygon[at - 1]) * before / (before - now))
        if now <= 0:
            kept.append(polygon[at])
    corners = np.reshape(kept, (-1, 2)) - polygon[0]
    previous = np.roll(corners, 1, axis=0)
    return float(abs((corners[:, 0] * previous[:, 1] - corners[:, 1] * previous[:, 0]).sum()) / 2)
