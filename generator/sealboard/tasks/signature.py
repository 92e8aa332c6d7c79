"""Signatures: all that a score depends on, in one line.

    classification|v1|strict=true|ref=v2.729594a24c|scikit-learn=1.9.1

The task's name, its options and the references are the benchmark's choice. The task's version and
the libraries at the end belong to the installed software, and change with an upgrade.
"""

import re
from collections.abc import Collection, Sequence

from sealboard.metrics.base import Metric
from sealboard.tasks.base import AnyTask
from sealboard.tasks.program import Program


def signature(
    task: AnyTask, metrics: Sequence[Metric], reference: str, keys: Collection[str] = ()
) -> str:
    """Return a task's signature, with the version of each library that defines a metric.

    Those of a scoring program are all that its environment has, which is installed if need be.
    `reference` is a digest of a split's files, and `keys` are their roles.
    """
    libraries = sorted({metric.library for metric in metrics if metric.library})
    own = task.environment.versions if isinstance(task, Program) else {}
    others = [f"{name}={version}" for name, version in own.items()]
    others += task.library_signatures(metrics, keys)
    return "|".join([task.signature(reference), *map(_installed, libraries), *others])


def without_versions(signature: str) -> str:
    """Return the part of a signature that no upgrade changes."""
    head, mark, tail = signature.rpartition("|ref=")
    return re.sub(r"\|v\d+(?=\||$)", "", head, count=1) + mark + tail.partition("|")[0]


def _installed(library: str) -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return f"{library}={version(library)}"
    except PackageNotFoundError:
        return f"{library}=missing"
