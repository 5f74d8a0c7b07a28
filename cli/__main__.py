"""`python -m etcdre.cli`, which is also how `accelerate launch` starts the command."""

import sys

from etcdre.cli import main

if __name__ == "__main__":
    sys.exit(main())
