"""Print a digest of results that every build of the package must share."""

import hashlib
import math
import random
import sys

import numpy as np

import efp

if (sys.float_info.min / 2).hex() != "0x0.8000000000000p-1022":
    sys.exit("importing efp switched on flush-to-zero")

source = random.Random(1)
digest = hashlib.sha256()
for least, greatest in [(-3, 3), (-60, 60), (-1074, -1020), (-1074, 1020)]:
    numbers = [
        math.ldexp(source.random() - 0.5, source.randint(least, greatest)) for _ in range(6000)
    ]
    values, weights = np.reshape(numbers, (2, 50, 60))
    for axis in (None, 0, 1):
        for function in (efp.sum, efp.mean, efp.std, efp.cumsum):
            digest.update(function(values, axis).tobytes())
        digest.update(efp.vecdot(values, weights, axis=axis).tobytes())
        digest.update(efp.accumulate(values, axis, weights=weights).to_bytes())
print(digest.hexdigest())
