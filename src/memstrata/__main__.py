"""The `memstrata` command."""

import sys


def main() -> None:
    # A hook runs before every prompt, so it skips the cost of loading the command line.
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"} & set(sys.argv):
        from memstrata.agents.hooks.entry import main as hook

        hook(sys.argv[2:])
    else:
        from memstrata.cli.main import run

        run()


if __name__ == "__main__":
    main()
