"""Read CSV files as spreadsheets and people write them.

pandas is imported inside functions, so that importing a helper module stays fast. These modules import each other at
module level, because a sandboxed process can no longer read the engine's files.
"""
