"""What every benchmark needs: a home of its own, and a way to print its figures."""

import json
import os


def use_home(home, scratch):
    """Point this process's children at `home`, and at nothing else of the machine's."""
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(home), GARRISON_HOME=str(scratch), LANG="C.UTF-8")
    extra = json.dumps([str(scratch / ".claude")])
    (scratch / "config.toml").write_text(f"processes.root_pid = {os.getpid()}\nhomes.claude = {extra}\n")


def await_element(page, selector):
    """It looks at every frame, since Playwright's own waits back off, which would be timed too."""
    page.evaluate(
        """selector => new Promise(shown => {
            const look = () => document.querySelector(selector) ? shown() : requestAnimationFrame(look);
            look();
        })""",
        selector,
    )


def report(figures):
    """Each figure is a name, a value, its target or None, and a unit. Returns the exit status."""
    missed = False
    for name, value, target, unit in figures:
        verdict = "" if target is None else f"target {target:<4} {'MISSED' if value > target else 'met'}"
        missed |= target is not None and value > target
        print(f"{name:<40}{value:7.2f} {unit:<12} {verdict}".rstrip(), flush=True)
    return int(missed)
