"""Train from a recipe: `python train.py etcdre-quick`, or `accelerate launch train.py RECIPE` on several devices."""

import sys

from etcdre.training.command import main

if __name__ == "__main__":
    sys.exit(main())
