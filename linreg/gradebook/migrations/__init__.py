"""Convert each released format of results.json to the current one."""
