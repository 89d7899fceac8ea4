"""What lasso, best_subset and smooth_round share. It is not a problem itself.

A file that has the name of one in a problem has the same job. The others are:

    conditioning   the promise that every instance makes about X
    scaling        the sizes of columns, and exact rescaling
    sparsity       the LASSO's penalty and hard thresholding
    rational       exact arithmetic
"""
