"""The command line: it parses, calls and prints. Commands import their work only when run."""

import gc
import io
import os
import sys
import traceback
from importlib import import_module

import click

from verify.cli.console import complain
from verify.terms.errors import VerifyError
from verify.terms.version import VERSION

CANNOT_START, KIT_FAILED, INTERRUPTED, PIPE_CLOSED = 2, 4, 130, 141

COMMANDS = (
    "check",
    "replay",
    "recompute",
    "cells",
    "fetch",
    "selftest",
    "explain",
    "tables",
    "figures",
    "compare",
    "seal",
    "simulate",
)


class _LoadedOnUse(click.Group):
    """Each command is the function of its name in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"verify.cli.{cmd_name}"), cmd_name)
        return command


@click.group(
    cls=_LoadedOnUse,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="verify-release")
def cli() -> None:
    """Check a Regent Chess study (arXiv:2609.22478) without its authors' code.

    RELEASE is a folder, an archive, a URL, a Zenodo or Figshare DOI, or a name: `example`
    (simulated) or `paper` (its printed numbers; its logs are not public).

    Exit status: 0 verified, 1 failed, 2 could not start, 3 incomplete, 4 the kit itself failed.
    """


def main() -> None:
    # The matrices are small, and a pool of threads would only slow the start and endanger a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Parsing logs makes millions of objects and no cycles, so frequent collections find nothing.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = run(sys.argv[1:])
    gc.freeze()  # so that the interpreter does not walk them all once more as it ends
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Not `cli.main`, which exits with 1, the verdict `failed`, on Ctrl-C or a closed pipe."""
    try:
        with cli.make_context("verify-release", arguments) as context:
            return int(cli.invoke(context) or 0)
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.ClickException as error:
        error.show()
        return CANNOT_START
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except VerifyError as error:
        complain(str(error))
        return CANNOT_START
    except OSError as error:
        complain(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
        return CANNOT_START
    except Exception as error:
        if os.environ.get("VERIFY_RELEASE_DEBUG"):
            traceback.print_exc()
        complain(
            f"The kit itself failed, so there is no verdict. {type(error).__name__}: {error} "
            "(VERIFY_RELEASE_DEBUG=1 shows where.)"
        )
        return KIT_FAILED
