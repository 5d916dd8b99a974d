"""`python -m tfnb`."""

import sys

from tfnb.notebook.cli import main

if __name__ == "__main__":
    sys.exit(main())
