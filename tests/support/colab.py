"""A kernel with the package versions that Colab has, and no linreg. Creating it needs the package index."""

import json
import os
import sys
from pathlib import Path

import run
from tests.support.processes import run_checked

# From Google's list in googlecolab/backend-info, August 2026. Its Python is 3.13, which .ci/run puts in COLAB_PYTHON.
PACKAGES = [
    *("ipykernel==6.17.1", "ipython==7.34.0", "ipywidgets==7.7.1", "jupyter_client==7.4.9", "matplotlib==3.10.0"),
    *("numpy==2.1.3", "pandas==2.2.3", "pillow==11.3.0", "scikit-learn==1.6.1", "scipy==1.16.3"),
    *("statsmodels==0.14.6", "threadpoolctl==3.6.0"),
]
# The classic notebook, because JupyterLab 4 cannot draw the widgets of ipywidgets 7.
FRONT_END_PACKAGE = "notebook==6.5.7"
RELATIVE_PYTHON_PATH = Path("venv", run.PYTHON.relative_to(run.VENV))
# Network access raises OSError. The kernel itself uses ZeroMQ sockets, which raise no Python audit events.
OFFLINE_KERNEL_SOURCE = """
import sys
from ipykernel.kernelapp import launch_new_instance

def reject_network_access(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("This kernel is offline.")

sys.addaudithook(reject_network_access)
sys.path.insert(0, "")
launch_new_instance()
"""


def build_uv_command():
    """Return the uv command that installs packages, and its environment."""
    return run.build_uv_install_command(Path(sys.executable), [sys.executable, "-m", "pip"])


def create_kernel(directory):
    """Install the kernel as python3 in `directory`, and return that directory, to put on JUPYTER_PATH."""
    python = directory / RELATIVE_PYTHON_PATH
    base_python = os.environ.get("COLAB_PYTHON", sys.executable)
    run_checked(sys.executable, "-m", "uv", "venv", "--python", base_python, directory / "venv")
    install_command, environment = build_uv_command()
    run_checked(*install_command, "--python", python, *PACKAGES, FRONT_END_PACKAGE, env=environment, cwd=directory)
    kernel_command = [str(python), "-I", "-c", OFFLINE_KERNEL_SOURCE, "-f", "{connection_file}"]
    kernel_spec = {"argv": kernel_command, "display_name": "Colab's versions", "language": "python"}
    (directory / "kernels/python3").mkdir(parents=True)
    (directory / "kernels/python3/kernel.json").write_text(json.dumps(kernel_spec))
    return directory
