"""Tables and figures that only the lane has."""
