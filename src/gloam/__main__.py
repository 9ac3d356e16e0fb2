"""Where the `gloam` command starts."""

import gc


def main() -> None:
    # Loading modules makes no garbage, yet looking for it then and at exit is a tenth of a move's time.
    gc.set_threshold(50_000)
    from gloam.cli import main as cli

    try:
        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
