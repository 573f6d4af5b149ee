"""The worker's side: answers calls until its parent closes the channel.

It is started as a script and imports little, which keeps a worker cheap.
"""

import gc
import importlib
import importlib.util
import os
import pickle
import sys
from typing import IO, Any


def send(channel: IO[bytes], data: bytes) -> None:
    channel.write(len(data).to_bytes(8, "little"))
    channel.write(data)
    channel.flush()


def receive(channel: IO[bytes]) -> bytes | None:
    """One message, or None once the other side has gone."""
    header = channel.read(8)
    size = int.from_bytes(header, "little")
    data = channel.read(size)
    return data if len(header) == 8 and len(data) == size else None


def _answer(request: bytes) -> bytes:
    from stepseal.errors import StepsealError

    try:
        target, arguments = pickle.loads(request)
        module, _, name = target.partition(":")
        value = getattr(importlib.import_module(module), name)(*arguments)
        return pickle.dumps(("returned", value), pickle.HIGHEST_PROTOCOL)
    except StepsealError as error:
        return _refusal(error)
    except BaseException as error:
        return pickle.dumps(("raised", _account_of(error)))


def _refusal(error: Exception) -> bytes:
    """By class and fields: pickle can't rebuild an error whose constructor has its own form."""
    from stepseal.errors import StepsealError

    try:
        if type(error).__module__.startswith("stepseal."):
            return pickle.dumps(("refused", (type(error), error.args, vars(error))))
    except (pickle.PicklingError, AttributeError, TypeError):
        pass
    kind = next(each for each in type(error).__mro__ if each.__module__ == StepsealError.__module__)
    return pickle.dumps(("refused", (kind, (str(error),), {})))


def _account_of(error: BaseException) -> tuple[str, str]:
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    line = f"{type(error).__name__}: {error} ({os.path.basename(place.filename)}:{place.lineno})"
    return " ".join(line.split()), "".join(traceback.format_exception(error))


def _import_stepseal_from_here() -> None:
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    spec: Any = importlib.util.spec_from_file_location(
        "stepseal", os.path.join(folder, "__init__.py"), submodule_search_locations=[folder]
    )
    sys.modules["stepseal"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["stepseal"])


def _serve() -> None:
    # The channel moves to private descriptors, out of the way of print(), input() and C code.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    sys.path += [folder for folder in sys.argv[1:] if folder not in sys.path]
    del sys.argv[1:]
    gc.set_threshold(20_000)  # importing numba makes many objects, and few are garbage
    _import_stepseal_from_here()
    while (request := receive(requests)) is not None:
        send(answers, _answer(request))


if __name__ == "__main__":
    _serve()
