"""Prints the log-likelihood of pyttb's cp_apr against its CPU time, after each outer iteration.

Usage: python cp_apr.py TENSOR.tns RANK SECONDS
"""

import sys
import time
from typing import Any

import numpy as np
import pyttb

path = sys.argv[1]
rank = int(sys.argv[2])
seconds = float(sys.argv[3])
entries = np.loadtxt(path)
tensor = pyttb.sptensor(entries[:, :-1].astype(int) - 1, entries[:, -1:])

module: Any = sys.modules["pyttb.cp_apr"]
calculate_pi = module.calculate_pi
start = time.process_time()


def report_likelihood(
    data: pyttb.sptensor, model: pyttb.ktensor, rank: int, mode: int, order: int
) -> Any:
    """cp_apr has no callback, but it calls this before each mode. Reporting is not timed."""
    global start
    if mode == 0:
        now = time.process_time()
        likelihood = module.tt_loglikelihood(data, model.copy())
        print(f"{now - start:.1f}\t{likelihood:.0f}", flush=True)
        if now - start > seconds:
            sys.exit()
        start += time.process_time() - now
    return calculate_pi(data, model, rank, mode, order)


module.calculate_pi = report_likelihood
np.random.seed(0)
# With the default `epsDivZero` and `kappa`, the log-likelihood of a large tensor is minus infinity.
pyttb.cp_apr(tensor, rank, printitn=0, epsDivZero=1e-100, kappa=1e-10)
