"""The entry point."""


def main() -> None:
    from garrison.cli.main import run

    run()


if __name__ == "__main__":
    main()
