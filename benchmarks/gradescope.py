"""Run the Gradescope autograder on all lessons under that platform's default limits: 768 MB and half a core.

Usage, as root on Linux with cgroup v1 and after .ci/pythons: python -m benchmarks.gradescope [SCENARIO...]
"""

import json
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.timing import print_result
from tests.support.generated_class import COURSE, fill_lesson
from tests.support.gradescope_container import NESTED_LISTS, Container

Files = dict[str, bytes | str]

ENDLESS_LOOP = "while True: pass"
HUGE_ALLOCATION = "arrays = [__import__('numpy').ones(10_000_000) for _ in range(1000)]"
# cpu.shares lets the autograder use all of its quota on a busy machine.
CGROUP_SETTINGS = {
    "memory": {"memory.limit_in_bytes": 768_000_000, "memory.swappiness": 0},
    "cpu": {"cpu.cfs_period_us": 100_000, "cpu.cfs_quota_us": 50_000, "cpu.shares": 4096},
}


def build_submission(error_rate: float = 0, statement: str = "", lessons: Collection[int] = ()) -> Files:
    """Return every lesson, filled in at `error_rate`. In `lessons`, each answer instead starts with `statement`."""
    files: Files = {}
    for number, path in COURSE.lessons.items():
        if number not in lessons:
            files[path.name] = fill_lesson(path, 1, error_rate)
            continue
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = re.sub(r"### BEGIN SOLUTION", statement, "".join(cell["source"])).replace("### END", "#")
        files[path.name] = json.dumps(notebook)
    return files


def build_submission_with_many_files() -> Files:
    """Return a correct submission with 20,000 data files and 85 notebooks that loop forever."""
    looping_notebook = build_submission(statement=ENDLESS_LOOP, lessons=[2])[COURSE.lessons[2].name]
    data_files: Files = {f"data/{index}.csv": "1,2\n" for index in range(20_000)}
    return build_submission() | data_files | {f"draft{index}.ipynb": looping_notebook for index in range(85)}


SCENARIOS: dict[str, Callable[[], Files]] = {
    "right": build_submission,
    "some_wrong": lambda: build_submission(error_rate=0.5),
    "loops_in_three_lessons": lambda: build_submission(statement=ENDLESS_LOOP, lessons=[1, 2, 3]),
    "loops_everywhere": lambda: build_submission(statement=ENDLESS_LOOP, lessons=COURSE.lessons),
    "memory_hogs": lambda: build_submission(statement=HUGE_ALLOCATION, lessons=[2, 7, 9]),
    "huge_json": lambda: build_submission() | {"notes.ipynb": NESTED_LISTS},
    "many_files": build_submission_with_many_files,
}


@contextmanager
def create_cgroup(controller: str) -> Iterator[Path]:
    """Create a child of this process's cgroup for `controller`, with `CGROUP_SETTINGS`."""
    entries = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    parent = next(path for _, controllers, path in entries if controller in controllers.split(","))
    cgroup = Path(f"/sys/fs/cgroup/{controller}{parent}", f"linreg-{os.getpid()}")
    cgroup.mkdir()
    try:
        for name, value in CGROUP_SETTINGS[controller].items():
            (cgroup / name).write_text(str(value))
        yield cgroup
    finally:
        while (cgroup / "cgroup.procs").read_text():  # Killed processes do not exit immediately.
            time.sleep(0.1)
        cgroup.rmdir()


def measure_scenario(container: Container, name: str) -> None:
    """Print the score, the wall time, the cgroup's peak memory and OOM kills, and the sampled peak PSS."""
    files = SCENARIOS[name]()
    finished = threading.Event()
    pss_samples = [0]

    def sample_memory() -> None:
        while not finished.wait(0.2):
            with suppress(psutil.Error):
                processes = psutil.Process().children(recursive=True)
                pss_samples.append(sum(process.memory_full_info().pss for process in processes))

    with create_cgroup("memory") as memory, create_cgroup("cpu") as cpu:
        start_marker = container.root / "started"  # Created once the submission is written, which is not timed.
        join_cgroups = f'echo $$ | tee {memory}/cgroup.procs {cpu}/cgroup.procs >{start_marker} && exec "$@"'
        threading.Thread(target=sample_memory, daemon=True).start()
        results = container.submit(files, "sh", "-c", join_cgroups, "sh")
        seconds = time.time() - start_marker.stat().st_mtime
        finished.set()
        peak_bytes = int((memory / "memory.max_usage_in_bytes").read_text())
        oom_kill_count = (memory / "memory.oom_control").read_text().split()[-1]
    usage = f"cgroup peak {peak_bytes / 1e6:.0f} MB, PSS {max(pss_samples) / 1e6:.0f} MB, {oom_kill_count} OOM kills"
    print_result(name, f"score {results['score']:g}, {seconds:.0f} s, {usage}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        container = Container(Path(directory))
        container.build(list(COURSE.lessons))
        for scenario in sys.argv[1:] or SCENARIOS:
            measure_scenario(container, scenario)
