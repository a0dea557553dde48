"""How the commands end."""

import signal
import sys
from collections.abc import Callable


def run_command(action: Callable[[], None], extra: str) -> int:
    """Gives the exit status, and says what went wrong. `extra` installs what `action` imports."""
    try:
        action()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except ModuleNotFoundError as error:
        print(f"error: {error}; install qfft with its '{extra}' extra", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
    else:
        return 0
    return 1
