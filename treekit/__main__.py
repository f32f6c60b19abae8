"""Run the command as `python -m treekit`."""

from treekit.cli import main

main(prog_name="treekit")
