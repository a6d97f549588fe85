"""`python -m patrec`."""

from patrec.cli import main

if __name__ == "__main__":
    main()
