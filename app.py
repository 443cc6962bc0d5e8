"""`python app.py` is `commonwhy serve`."""

import sys

from commonwhy.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
