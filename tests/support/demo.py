"""The real server on the demo, with a clock that stands at whichever second the test asks for."""

import subprocess
import sys
import threading
from datetime import datetime

from garrison.monitor.demo.player import Demo
from garrison.server.access import fresh_token
from garrison.server.serve import listen, serve
from tests.support.running import TOOLS, Server, eventually
from tests.support.worlds import T0


class DemoServer(Server):
    def __init__(self, second=0):
        command = [sys.executable, "-m", "tests.support.demo", str(second)]
        super().__init__(command=command, stdin=subprocess.PIPE, cwd=TOOLS.parent)

    def seek(self, second):
        """Open pages hear of it at the next poll."""
        print(second, file=self.process.stdin, flush=True)
        eventually(lambda: abs((datetime.fromisoformat(self.state()["now"]) - T0).total_seconds() - second) < 0.001)


def main():
    second = float(sys.argv[1])

    def follow():
        nonlocal second
        for line in sys.stdin:
            second = float(line)

    threading.Thread(target=follow, daemon=True).start()
    with listen(0) as listener:
        serve(Demo(lambda: second, T0), listener, lambda link: print(link, flush=True), fresh_token())


if __name__ == "__main__":
    main()
