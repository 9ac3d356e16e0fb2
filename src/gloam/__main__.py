"""Where the `gloam` command starts."""

import gc
import gettext
import os
import sys


def main() -> None:
    # Loading modules makes no garbage, yet looking for it then and at exit is a tenth of a move's time.
    gc.set_threshold(50_000)
    # Gloam has no translations, yet click would load `locale` and search the disk for each of its phrases.
    gettext.gettext = str  # type: ignore[assignment]
    # NumPy's threads cost more to start than they save on a forecast's small matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from gloam.cli import main as cli

    try:
        cli.main()
    finally:
        gc.freeze()


def app() -> None:
    sys.argv.insert(1, "app")
    main()


if __name__ == "__main__":
    main()
