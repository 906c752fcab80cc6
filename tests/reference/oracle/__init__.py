"""The mathematics, in 50-digit arithmetic. Nothing here knows about files or tolerances."""

from mpmath import mp

# Log-gamma differences at a shape of 1e12 cancel 14 digits, and 20 must be left with room to spare.
mp.dps = 50
