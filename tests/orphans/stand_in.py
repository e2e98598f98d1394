"""Stands in for an agent: starts each command that it reads, and answers with its pid. A number is a file to close."""

import json
import os
import subprocess
import sys

for line in sys.stdin:
    if isinstance(order := json.loads(line), int):
        os.close(order)
        print("done", flush=True)
        continue
    command, variables, detach = order
    if detach and (middle := os.fork()):
        os.waitpid(middle, 0)
    else:
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        print(subprocess.Popen(command, env=os.environ | variables, start_new_session=True, **quiet).pid, flush=True)
        if detach:
            os._exit(0)
    print("done", flush=True)
