"""The compiled branch and bound, one for each loss. The modules of these names in `solver` drive them."""
