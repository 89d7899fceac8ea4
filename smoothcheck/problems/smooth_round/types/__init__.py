"""What the reference and the solver share: ROUND in its several forms, and its solutions."""
