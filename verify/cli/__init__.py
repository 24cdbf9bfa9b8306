"""The command line: it parses, calls and prints. Commands import their work only when run."""

import gc
import os
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import cast

import click

from verify.cli.console import complain
from verify.cli.process import Stopped, stoppable, whole_streams
from verify.terms.errors import VerifyError
from verify.terms.version import VERSION

CANNOT_START, KIT_FAILED, INTERRUPTED, PIPE_CLOSED = 2, 4, 130, 141

# Each is the function of its name in the module of its name. `--help` keeps this order.
COMMANDS = {
    "For referees": ["check", "fetch", "explain", "selftest"],
    "For anyone who looks closer": ["cells", "recompute", "replay", "tables", "figures"],
    "For authors": ["seal", "diff"],
    "For replicators": ["run", "simulate", "compare"],
}


class _LoadedOnUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for purpose, names in COMMANDS.items():
            with formatter.section(purpose):
                formatter.write_dl([(f"{n:9}", _load(n).get_short_help_str(200)) for n in names])


def _load(name: str) -> click.Command:
    return cast(click.Command, getattr(import_module(f"verify.cli.{name}"), name))


@click.group(
    cls=_LoadedOnUse,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="verify-release")
def cli() -> None:
    """Check a Regent Chess study (arXiv:2609.22478) without its authors' code.

    RELEASE is a folder, an archive, a link or DOI (GitHub, Hugging Face, Zenodo, Figshare,
    Dataverse, OSF, or any file), or a name: `example` (simulated) or `paper` (its printed numbers;
    its logs are not public).

    Exit status: 0 verified, 1 failed, 2 could not start, 3 incomplete, 4 the kit itself failed.
    """


def main() -> None:
    # The matrices are small, and a pool of threads would only slow the start and endanger a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Parsing logs makes millions of objects and no cycles, so frequent collections find nothing.
    gc.set_threshold(200_000)
    with stoppable(), whole_streams():
        status = run(sys.argv[1:])
    gc.freeze()  # so that the interpreter does not walk them all once more as it ends
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Not `cli.main`, which exits with 1, the verdict `failed`, on Ctrl-C or a closed pipe."""
    color = False if os.environ.get("NO_COLOR") else None
    try:
        with cli.make_context("verify-release", arguments, color=color) as context:
            return int(cli.invoke(context) or 0)
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return CANNOT_START
    except Stopped as stopped:
        return 128 + stopped.number
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except VerifyError as error:
        complain(str(error))
        return CANNOT_START
    except OSError as error:
        complain(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
        return CANNOT_START
    except Exception as error:
        if os.environ.get("VERIFY_RELEASE_DEBUG"):
            with suppress(OSError):
                traceback.print_exc()
        complain(
            f"The kit itself failed, so there is no verdict. {type(error).__name__}: {error} "
            "(VERIFY_RELEASE_DEBUG=1 shows where.)"
        )
        return KIT_FAILED
