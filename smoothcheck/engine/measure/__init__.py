"""Measures smoothed complexity: the mean cost under noise, around the worst centre that can be found.

A *centre* is the adversary's instance before noise. A *cell* is one target at one size and sigma.

In a worker, `costs` and `gauges` find one run's cost, and `sampling` and `annealing` do batches of runs.
In the parent, `adversary` and `cells` say which batch comes next, `local` or `cluster` has it done, `store`
keeps what is finished, and `conclusions` says what it all shows. `worst_case` ties sigma 0 to the other
sigmas, and `gate` and `audit` decide `--max-exponent`.
"""
