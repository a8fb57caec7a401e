"""Run the command line: `python -m linreg`."""

import sys

from linreg.cli import main

sys.exit(main())
