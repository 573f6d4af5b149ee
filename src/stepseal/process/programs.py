"""Which file a command's first word names."""

import os
import shutil
import sys
from pathlib import Path

from stepseal.errors import StepsealError


class MissingProgram(StepsealError):
    """A command's program is not there, or the system can't start it."""


def with_own_scripts(search_path: str) -> str:
    """PATH, then the folder of this Python, whose environment may not have been activated."""
    own = [os.path.dirname(sys.executable)]
    if sys.platform == "win32":  # outside a virtual environment, scripts are not beside Python
        own.append(os.path.join(sys.prefix, "Scripts"))
    folders = search_path.split(os.pathsep)
    return os.pathsep.join(
        [*folders, *(each for each in dict.fromkeys(own) if each not in folders)]
    )


def find_program(word: str, cwd: Path, search_path: str) -> str:
    """`python` is the Python that runs stepseal. A word with a folder in it starts from `cwd`."""
    if word == "python":
        return sys.executable
    if not word:
        raise MissingProgram("the command's first word is empty; name a program")
    folder, name = os.path.split(os.path.expanduser(word))
    folders = [folder] if folder else search_path.split(os.pathsep)
    absolute = [os.path.join(os.path.abspath(cwd), each) for each in folders]
    if found := shutil.which(name, path=os.pathsep.join(absolute)):
        return os.path.abspath(found)
    if folder and os.path.isfile(os.path.join(absolute[0], name)):
        raise MissingProgram(
            f"{word} is not executable; run `chmod +x` on it, or put its interpreter first"
        )
    if " " in name:
        raise MissingProgram(
            f"no program is called '{word}'; no shell is used, so give a list: [program, argument]"
        )
    if folder:
        raise MissingProgram(f"{word} was not found; build it first, or correct the path")
    raise MissingProgram(f"{word} was not found on PATH; install it, or give its full path")
