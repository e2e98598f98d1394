import subprocess
import sys
from pathlib import Path

import pytest

from garrison.handoff.api import Handoffs
from tests.support.running import git

EXAMPLE = Path(__file__).parents[2] / "examples/parallel_search.py"


@pytest.mark.usefixtures("engine")
def test_three_workers_search_and_one_merge_checks_them(repo):
    for path, text in {
        "api/views.py": "\nlocale = header()\n",
        "docs/a b.md": "Set the locale.\n",
        "web/x.js": "1\n",
    }.items():
        (repo / path).parent.mkdir()
        (repo / path).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add")

    done = subprocess.run([sys.executable, EXAMPLE, "locale", repo / "web"], capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stderr) == (0, "")
    assert "api/views.py:2: locale = header()" in done.stdout
    assert "docs/a b.md:1: Set the locale." in done.stdout
    (wave,) = Handoffs(repo).wave_status(closed=True)
    assert (wave.state, [member.verdict for member in wave.assignments]) == ("merged", ["COMPLETE"] * 3)
    assert done.stdout.endswith(f"Merged into {wave.merge}.\n")
