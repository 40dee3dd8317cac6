"""Where the encoder's process starts. It answers `process` until its input is closed."""

import gc
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.models.encoder import messages


def main() -> None:
    # Whatever a library prints must not get among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # If memory runs out, Linux then ends this process and not the window's.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # PyTorch's import makes very many objects, and no garbage.
    gc.set_threshold(100_000)
    with suppress(EOFError, OSError):
        while True:
            messages.send(replies, _reply(messages.receive(sys.stdin.buffer)))
    os._exit(0)


def _reply(request: dict[str, Any]) -> dict[str, Any]:
    try:
        from workbench.models.encoder.running import hardware, jobs
    except (ImportError, OSError) as error:
        return {"refusal": f"The encoder's libraries cannot be loaded. ({error})"}
    try:
        return {"result": jobs.run(**request)}
    except jobs.NotHeld:
        return {"lacks": True}
    except WorkbenchError as error:
        return {"refusal": str(error)}
    except Exception as error:
        if hardware.is_out_of_memory(error):
            return {"no_memory": True}
        return {"fault": str(error).strip().partition("\n")[0], "traceback": traceback.format_exc()}


if __name__ == "__main__":
    main()
