"""Filters that need no tables: they run the model's own functions, row by row, in a JAX scan.

`structure` finds which parts of the state can be summed out, and `lanes` lays the rows out. `exact` and
`particles` each say how a belief begins and advances, and `passes` runs either over the lanes.
"""
