"""Hunts for an input on which a variant is wrong, hangs or blows up.

`schedule` plans `batches`, which workers run on the `subject`. The `examiner` takes each new failure
to `triage`, or to `hangs` if it was cut off. Those `amplify` and `shrink` it, and climb the noise
`ladder`. `coverage` says whether enough was tested, and `session` ties it all together.
"""
