"""The `treekit` command: arguments in, a public function called, the result out."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from treekit import __version__
from treekit.errors import TreekitError

#: Each command's module, which is imported only if that command is run.
_MODULES = {
    "classify": "answers",
    "convert": "convert",
    "draw": "draw",
    "explain": "explaining",
    "grow": "grow",
    "info": "info",
    "report": "explaining",
    "rules": "explaining",
    "validate": "info",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            for name in _MODULES:  # For click to suggest the nearest.
                self.commands[name] = self.get_command(ctx, name)  # type: ignore[assignment]
            return None
        return getattr(import_module(f"treekit.cli.{_MODULES[cmd_name]}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # Now, while a failure can still be put into words.
        except TreekitError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("out of memory. Use a smaller tree or table.") from error
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            os.dup2(
                os.open(os.devnull, os.O_WRONLY), 1
            )  # Or Python would try again on its way out.
            raise click.ClickException(f"{error.strerror}. Check where the output goes.") from error
        return result


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="treekit")
def main() -> None:
    """Convert, classify with, explain, draw and grow decision trees.

    TREE is a file, or - for standard input: a nested dict, treekit JSON, a graph, PMML, a skops,
    XGBoost or LightGBM model, or a printed tree. Its format is recognised from the content.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
