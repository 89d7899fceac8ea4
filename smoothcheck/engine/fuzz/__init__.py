"""Hunts for an input on which a variant is wrong, hangs or blows up.

The `schedule` plans `batches`, which workers fill from one of the `sources` and run on the `subject`. The
`examiner` takes each new failure to `triage`, or to `hangs` if it was cut off. Those `amplify` it, `shrink`
it, and try it under a `noise_sweep`. `enough` says whether enough was tested, and `session` ties it together.
"""
