"""Create a real IPython shell, for the few magics that an answer can depend on."""

import os
import sys
from collections.abc import Collection
from typing import Any


def create_shell(magics: Collection[str]) -> Any:
    """Return an IPython shell whose namespace is `__main__`. It runs `magics`, and ignores others and `!` commands."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    def do_nothing(*args: Any, **kwargs: Any) -> None:
        pass

    class SandboxProfileDir(ProfileDir):
        check_startup_dir = do_nothing  # It sets a file's mode, which the sandbox denies.

    class RestrictedShell(InteractiveShell):
        system = getoutput = enable_gui = do_nothing

        def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
            return super().run_line_magic(magic_name, line, _stack_depth + 1) if magic_name in magics else None

        def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
            return super().run_cell_magic(magic_name, line, cell) if magic_name in magics else None

    profile = SandboxProfileDir(location=os.path.expanduser("~/.ipython"))
    config = Config(HistoryManager={"enabled": False})
    return RestrictedShell.instance(user_module=sys.modules["__main__"], profile_dir=profile, config=config)
