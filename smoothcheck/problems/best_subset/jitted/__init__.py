"""The branch-and-bound searches, one for each loss."""
