"""A second batch of model-labelled variants, written from the contracts without sight of the families."""
