"""Define the resource limits for running one file. The instructor's guide states the same values."""

# CPU time, for one call of an answer, for one statement and for the whole file.
CALL_SECONDS = 3
STATEMENT_SECONDS = 10
FILE_SECONDS = 120
# Time spent blocked. Waiting for a CPU core does not count.
IDLE_SECONDS = 10

MEMORY_BYTES = 1_000_000_000
# The size of each file that the process writes.
WRITTEN_FILE_BYTES = 20_000_000
# The total size, and the number of entries, of the scratch directory.
SCRATCH_BYTES = 100_000_000
SCRATCH_FILES = 1_000
