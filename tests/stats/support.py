"""Results from per-item values, with no task."""

import numpy as np

from sealboard.stats.resampling import Resampler
from sealboard.stats.result import ResultMaker


def results_of(metric, runs, *, seed=b"salt", groups=None, labels=None, smallest=1):
    """Return the Result of each run's values, all on the same resamples."""
    result_maker = ResultMaker(
        "test",
        [metric],
        Resampler(seed, len(runs[0]), groups),
        {} if labels is None else {"label": labels},
        resampled=[metric.name],
        smallest_group=smallest,
    )
    estimates = (
        result_maker.estimate({metric.name: np.array(values, float)}, {}) for values in runs
    )
    return list(map(result_maker.result, estimates))


def resamples_of(metric, values, **more):
    """Return one run's score on each resample."""
    return results_of(metric, [values], **more)[0].resamples[metric.name]
