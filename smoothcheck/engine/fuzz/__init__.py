"""Hunts for an input on which a variant is wrong, hangs or blows up.

`schedule` plans `batches`, which workers run on the `subject`. `triage` turns a suspect into a
finding, with `shrink`, `ladder` and the timings in `pace`. `session` ties them together.
"""
