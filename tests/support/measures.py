"""Figures taken from a run."""

import numpy as np
import pytest


def near(expected, error):
    """Equal to `expected` within this absolute error, and no relative one."""
    return pytest.approx(np.asarray(expected, dtype=float), abs=error, rel=0)


def period(times, values):
    """The mean time between rising zero crossings."""
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    share = values[before] / (values[before] - values[before + 1])
    crossings = times[before] + share * (times[before + 1] - times[before])
    assert len(crossings) > 1
    return (crossings[-1] - crossings[0]) / (len(crossings) - 1)


def assert_second_order(errors, floor=0.0):
    """Each error is that of half the step before it, and so a quarter as large.

    Errors under `floor`, the accuracy of the reference, say nothing about the order.
    """
    coarse, fine = np.array(errors[:-1]), np.array(errors[1:])
    assert np.all((fine <= coarse / 2**1.8) | (fine <= floor)), f"errors {errors}"
