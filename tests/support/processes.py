"""Run a command that must succeed."""

import subprocess


def run_checked(*command, **options):
    """Run `command`, assert that its exit status is 0, and return its stdout. `options` go to `subprocess.run`."""
    process = subprocess.run([*map(str, command)], capture_output=True, text=True, errors="replace", **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout
