"""Options and output that several commands share."""

import argparse
import sys
from pathlib import Path

from lidbench.registry import Registry
from lidbench.report.formats import FORMATS
from lidbench.runner.limits import DEVICES
from lidbench.system.files import expand


def notice(message: str) -> None:
    """Tell the user something that is not a result."""
    print(message, file=sys.stderr)


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin", action="append", default=[], metavar="FILE.py", help="load a plugin file; may be repeated"
    )


def load_registry(arguments: argparse.Namespace) -> Registry:
    registry = Registry(arguments.plugin)
    for problem in registry.problems:
        notice(problem)
    return registry


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="default: CUDA where there is one")


def add_format_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table", help="default: table")


def add_look_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--width", metavar="W", help="of the figure, as 3.3 (inches), 8.5cm or 240pt; default: 6.75"
    )
    parser.add_argument("--style", metavar="FILE.mplstyle", help="matplotlib settings for the figure")


def figure_path(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .svg or .pdf")
    return expand(text)
