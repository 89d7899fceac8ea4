"""Work is spread over processes. Idle BLAS threads would only slow start-up and spoil timings."""

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
