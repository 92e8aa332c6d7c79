"""Benchmark leaderboards with sealed references and no server.

`__all__` here and in `sealboard.plugin` is the whole public API. The rest may change.
"""

from typing import TYPE_CHECKING

from sealboard.errors import SealboardError

if TYPE_CHECKING:
    from sealboard._version import __version__
    from sealboard.evaluation.evaluator import Evaluation, evaluate

__all__ = ["Evaluation", "SealboardError", "__version__", "evaluate"]


def __getattr__(name: str) -> object:
    """Import NumPy, or work out the version, only on demand, so that `--help` stays quick."""
    if name == "__version__":
        from sealboard._version import version

        return version()
    if name in {"Evaluation", "evaluate"}:
        from sealboard.evaluation import evaluator

        return getattr(evaluator, name)
    raise AttributeError(f"module 'sealboard' has no attribute {name!r}")
