"""Two lists that new code must join: the commands in --help, and what `uninstall` removes."""

import ast
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from skillwarden import daemon
from skillwarden.daemon import cli
from skillwarden.daemon.services.footprint import STATE_FILES, STATE_FOLDERS

SOURCE = Path(daemon.__file__).parent


def names_in_state():
    """The right side of each `state_dir / NAME` in the source."""
    for file in SOURCE.rglob("*.py"):
        if not re.search(r"state_dir\)? /", source := file.read_text()):
            continue
        parts = file.relative_to(SOURCE).with_suffix("").parts
        constants = vars(import_module(".".join([daemon.__name__, *parts])))
        for node in ast.walk(ast.parse(source)):
            is_join = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
            if is_join and ast.unparse(node.left).endswith("state_dir"):
                yield eval(ast.unparse(node.right), {**constants, "suffix": "-wal"})


def test_help_lists_every_command_once():
    modules = (each.name for each in iter_modules(cli.__path__) if each.name != "__main__")
    defined = [n for n in modules if hasattr(import_module(f"{cli.__name__}.{n}"), "command")]

    assert sorted(cli.COMMANDS) == sorted(name.replace("_", "-") for name in defined)


def test_uninstall_knows_every_name_in_the_state_folder():
    names = set(names_in_state())
    known = {*STATE_FILES, *STATE_FOLDERS, "locks", "pulse", "reports"}

    assert {"state.db", "versions", "answers", "dashboard-cache.json"} < names
    assert {name for name in names if not name.startswith("state.db")} <= known
