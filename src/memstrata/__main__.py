"""The `memstrata` command."""

import atexit
import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    # A hook runs before every prompt, so it skips the cost of loading the command line.
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"} & set(sys.argv):
        from memstrata.agents.hooks.entry import main as hook

        hook(sys.argv[2:])
    else:
        # Most commands end before they have garbage worth collecting, on the way or at the end.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        from memstrata.cli.main import run

        run()


if __name__ == "__main__":
    main()
