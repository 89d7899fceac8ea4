"""The entry point, and the exit codes.

0 pass, 1 fail, 2 bad usage or input, 3 our own fault, 4 inconclusive, 130 interrupted.
"""

import os
import signal
import sys
import time
import traceback
from typing import Annotated, NoReturn

import typer

from smoothcheck.cli.fuzz import fuzz
from smoothcheck.cli.list import list_problems
from smoothcheck.cli.measure import measure
from smoothcheck.cli.recovery import recovery
from smoothcheck.cli.replay import replay
from smoothcheck.cli.solve import solve
from smoothcheck.cli.verify import verify
from smoothcheck.core.errors import InputError
from smoothcheck.engine.workers.blas import ONE_THREAD

# Help without rich, whose import would double the time that it takes.
app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command()(verify)
app.command()(fuzz)
app.command()(replay)
app.command()(measure)
app.command()(solve)
app.command()(recovery)
app.command("list")(list_problems)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Smoothed analysis: is an optimiser right, does it stop, and does its bad case survive noise?"""
    if context.invoked_subcommand is None:
        import smoothcheck

        print(f"smoothcheck {smoothcheck.__version__}" if version else context.get_help())
    elif context.invoked_subcommand != "solve":  # Each of these signals ends that at once, as Ctrl-C does.
        _stop_on_signals()


def _stop_on_signals() -> None:
    """Makes SIGTERM and SIGHUP act as Ctrl-C does, so that what was found is printed and kept."""
    deaf_until = 0.0

    def stop(*_: object) -> None:
        nonlocal deaf_until
        # Signals often come in pairs, and the second must not cut the report short. A later one may.
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + 2
            raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        # What `nohup` or a shell has set to be ignored stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


def _refuse(message: str) -> int:
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(message.split()))
    print(f"smoothcheck: {line}", file=sys.stderr)
    return 2


def _run() -> int:
    try:
        return int(typer.main.get_command(app).main(prog_name="smoothcheck", standalone_mode=False) or 0)
    except InputError as error:
        return _refuse(str(error))
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as error:
        if hasattr(error, "format_message"):  # A usage error: its class isn't public in every typer.
            return _refuse(error.format_message())
        from smoothcheck.engine.origins import users_mistake

        if mistake := users_mistake(error):
            return _refuse(str(mistake))
        traceback.print_exc()
        print("smoothcheck: this is a fault in smoothcheck itself; please report it", file=sys.stderr)
        return 3


def main() -> NoReturn:
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    sys.exit(_run())
