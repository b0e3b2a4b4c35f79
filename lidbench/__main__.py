"""`python -m lidbench`."""

import sys

from lidbench.cli import main

sys.exit(main())
