"""The entry that tools/cli/python.cpp runs: python3 plot MODULE PACKAGE,... DATA [ARGUMENT]..."""

import importlib
import importlib.util
import signal
import sys
from pathlib import Path

CANNOT_WRITE = 3
LACKS_PACKAGES = 4


def run(module: str, packages: str, data: str, *arguments: str) -> int:
    def give_up(status: int, cause: str) -> int:
        Path(data).with_name("cause").write_text(cause, encoding="utf-8", errors="surrogateescape")
        return status

    # Looking is much quicker than importing, and another Python may have to start afresh.
    missing = [name for name in packages.split(",") if name and not importlib.util.find_spec(name)]
    if missing:
        return give_up(LACKS_PACKAGES, "lacks " + ", ".join(missing))
    try:
        importlib.import_module(f"plot.{module}").main(Path(data), list(arguments))
    except ImportError as error:
        return give_up(LACKS_PACKAGES, str(error))
    except OSError as error:
        return give_up(CANNOT_WRITE, str(error))
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.dont_write_bytecode = True
    sys.path[0] = str(Path(__file__).parent.parent)
    sys.exit(run(*sys.argv[1:]))
