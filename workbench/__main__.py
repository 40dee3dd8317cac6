"""Where the program starts."""

from workbench.interrupts import leaving_at_once


def main() -> None:
    with leaving_at_once():
        from workbench.cli import main as cli

    cli.main()


if __name__ == "__main__":
    main()
