"""The options that the scripts beside run.py share. Imports nothing outside the standard library."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--prefix",
        type=lambda text: Path(text).resolve(),
        default=ROOT / "build" / "prefix",
        help="where kcc is installed (default: build/prefix)",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="only show that the script works: its figures then mean nothing, and no speed is held to a bar",
    )
    return parser
