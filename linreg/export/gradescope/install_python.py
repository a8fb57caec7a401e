"""Install Python and pip from conda-forge. setup.sh runs this on the image's own Python, which may be 3.10.

Usage: install_python.py VERSION PREFIX CACHE_DIRECTORY
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install_python(version: str, prefix: Path, cache_directory: Path) -> None:
    """Install the latest patch release of the minor `version`, not its free-threaded build, into `prefix`."""
    records = await rattler.solve(
        ["conda-forge"],
        [f"python={version}", f"python_abi * *_cp{version.replace('.', '')}", "pip"],
        gateway=rattler.Gateway(cache_dir=cache_directory),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache_directory, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_python(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    os._exit(0)  # Skip the interpreter's shutdown, during which rattler's threads can abort the process.
