"""A course on linear regression. In a notebook: `from linreg import check, hint`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linreg.interactive.checks import CheckFailed, check, hint

__all__ = ["CheckFailed", "check", "hint"]
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    # Import lazily, so that the command line starts without numpy, and a student's process loads no solutions.
    if name not in __all__:
        raise AttributeError(f"module 'linreg' has no attribute {name!r}")
    from linreg.interactive import checks

    return getattr(checks, name)
