"""Restrict a student's process: its file access with Landlock, and its system calls with seccomp. Linux only."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import landlock
import pyseccomp as seccomp
from landlock import FSAccess

from linreg.course.course import Course
from linreg.sandbox import limits
from linreg.sandbox.config import SandboxConfig

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
_SYSTEM_PATHS = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64"),
    *("/etc/ld.so.cache", "/usr/share/zoneinfo", "/usr/share/fonts", "/dev/urandom"),
)
_READ_ACCESS = FSAccess.READ_FILE | FSAccess.READ_DIR
_WRITE_ACCESS = (
    FSAccess.WRITE_FILE
    | FSAccess.TRUNCATE
    | FSAccess.MAKE_REG
    | FSAccess.MAKE_DIR
    | FSAccess.REMOVE_FILE
    | FSAccess.REMOVE_DIR
    | FSAccess.REFER  # Moving a file between directories. Both must have this right.
)
_MAX_OPEN_FILES = 64
_CPU_LIMIT_MARGIN_SECONDS = 10  # The supervisor enforces the time limit, and the kernel's limit is a fallback.
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_BPF_INSTRUCTION_SIZE = 8
_prctl = ctypes.CDLL(None, use_errno=True).prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

# These are allowed with any arguments. The filter denies sockets, new processes, signals to other processes, and
# changes to a file's mode, owner or times.
_ALLOWED_SYSCALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate pipe pipe2
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise brk futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause exit exit_group
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrusage uname sysinfo
    sched_yield sched_getaffinity getcpu
"""


class _FilterProgram(ctypes.Structure):
    """Linux's struct sock_fprog."""

    _fields_ = [("instruction_count", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def is_landlock_available() -> bool:
    """Return whether the kernel supports Landlock. The binding raises an exception if it is absent or forbidden."""
    return landlock.landlock_abi_version() > 0


def set_parent_death_signal() -> None:
    """Make the kernel kill this process when its parent exits, so that a killed grader leaves nothing running."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def prepare_isolation(scratch_directory: str, course: Course, sandbox: SandboxConfig) -> Callable[[], None]:
    """Build the rules for `sandbox` once, and return a function that applies them to the calling process."""
    ruleset = _build_landlock_ruleset(scratch_directory, course) if sandbox.landlock else None
    filter_program = _compile_filter(_build_syscall_filter())

    def apply_isolation() -> None:
        with open("/proc/self/statm", "rb") as statm:
            mapped_bytes = int(statm.read().split()[0]) * resource.getpagesize()
        for resource_id, limit in (
            (resource.RLIMIT_AS, mapped_bytes + limits.MEMORY_BYTES),
            (resource.RLIMIT_CPU, limits.FILE_SECONDS + _CPU_LIMIT_MARGIN_SECONDS),
            (resource.RLIMIT_FSIZE, limits.WRITTEN_FILE_BYTES),
            (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # The existing limit is lower.
                resource.setrlimit(resource_id, (limit, limit))
        if sandbox.user_id:
            _switch_user(sandbox.user_id, scratch_directory)
        set_parent_death_signal()  # A change of user would undo this.
        if ruleset:
            ruleset.apply()
            os.close(ruleset._fd)
        _load_filter(filter_program)

    return apply_isolation


def _switch_user(user_id: int, scratch_directory: str) -> None:
    """Make `user_id` the owner of `scratch_directory`, and the user and only group of this process."""
    for path in (Path(scratch_directory), *Path(scratch_directory).rglob("*")):
        os.lchown(path, user_id, user_id)
    os.setgroups([])
    os.setgid(user_id)
    os.setuid(user_id)


def _build_landlock_ruleset(scratch_directory: str, course: Course) -> landlock.Ruleset:
    ruleset = landlock.Ruleset()
    for path, access in _list_readable_paths(course):
        ruleset.allow(path, rules=access if path.is_dir() else FSAccess.READ_FILE)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    # An older kernel supports fewer access rights.
    ruleset.allow(scratch_directory, rules=(_READ_ACCESS | _WRITE_ACCESS) & ruleset.restrict_rules)
    return ruleset


def _list_readable_paths(course: Course) -> Iterator[tuple[Path, FSAccess]]:
    """Yield the paths of Python, its libraries and the data of `course`, each with its access rights.

    The course's solutions and this package are excluded.
    """
    paths: list[str | Path] = [sysconfig.get_path("stdlib"), Path(sys.base_prefix, "lib"), *_SYSTEM_PATHS]
    paths += [*site.getsitepackages(), *(entry for entry in sys.path if entry.endswith("-packages"))]
    paths += [course.data_directory, *course.helpers]
    excluded_paths = {_PACKAGE_DIRECTORY, course.root / "exercises", course.root / "notebooks"}
    for path in {Path(path).resolve() for path in paths}:
        yield from _list_read_rules(path, excluded_paths)


def _list_read_rules(path: Path, excluded_paths: set[Path]) -> Iterator[tuple[Path, FSAccess]]:
    """Yield the paths and access rights that allow reading everything under `path` except `excluded_paths`."""
    if path in excluded_paths or path.is_symlink() or not os.path.exists(path):
        return
    if any(excluded_path.is_relative_to(path) for excluded_path in excluded_paths):
        yield path, FSAccess.READ_DIR
        for child in path.iterdir():
            yield from _list_read_rules(child, excluded_paths)
    else:
        yield path, _READ_ACCESS


def _build_syscall_filter() -> seccomp.SyscallFilter:
    syscall_filter = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow_syscall(name: str, *conditions: seccomp.Arg) -> None:
        syscall_filter.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED_SYSCALLS.split():
        with suppress(OSError):  # An older libseccomp does not know the newest names.
            allow_syscall(name)
    # Before Linux 6.2, Landlock allows a read-only open with O_TRUNC, which truncates the file.
    allow_syscall("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
    for mode in (os.O_WRONLY, os.O_RDWR):
        allow_syscall("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    allow_syscall("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # The C library then falls back to clone, whose flags a filter can inspect.
    syscall_filter.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    syscall_filter.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    allow_syscall("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # Reading its limits.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow_syscall("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    return syscall_filter


def _compile_filter(syscall_filter: seccomp.SyscallFilter) -> _FilterProgram:
    """Return `syscall_filter` as a BPF program. SyscallFilter.load would recompile it in every student's process."""
    read_descriptor, write_descriptor = os.pipe()  # Some builds of Python, such as conda's, have no memfd_create.
    with open(read_descriptor, "rb") as reader:
        with open(write_descriptor, "wb") as writer:
            syscall_filter.export_bpf(writer)
        instructions = reader.read()
    return _FilterProgram(len(instructions) // _BPF_INSTRUCTION_SIZE, instructions)


def _load_filter(program: _FilterProgram) -> None:
    """Install `program` as the seccomp filter of this process, or raise OSError."""
    address = ctypes.addressof(program)
    if _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, address, 0, 0):
        raise OSError(ctypes.get_errno(), "the seccomp filter cannot be loaded")
