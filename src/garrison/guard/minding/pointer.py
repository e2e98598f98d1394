"""Note who writes and reads HANDOFF.md, and point a new session to one that waits. Its text is never passed on."""

import os

from garrison.base.roots import find_root
from garrison.base.text import encodable, printable
from garrison.guard.call import Call
from garrison.ledger.batons import Baton
from garrison.vendors.hooking import Event
from garrison.world.terms import HANDOFF_FILE, ToolKind

RECENT_S = 7 * 86_400
# A command that names the file has written it only if the file is about as new as that.
_JUST_NOW_S = 120
_REDIRECT = (
    r"""(?:>\|?|\btee(?: +-a)?) *(?:"([^"\n]{0,999})|'([^'\n]{0,999})|([^\s;&|<>"']{0,999}))HANDOFF\.md(?![\w.])"""
)


def point(call: Call) -> None:
    found = find_root(os.path.realpath(call.event.cwd)) if call.event.cwd else None
    if found is None:
        return
    root, git_dir = found
    baton = Baton(call.store, path := os.path.join(root, HANDOFF_FILE), git_dir)
    written = baton.waiting()
    if not written or written["writer"] == call.event.session or call.now - written["at"] > RECENT_S:
        return
    from garrison.guard.minding.freshness import age, freshness

    changes = freshness(root, git_dir, written["at"], written["commit"], baton.commit(), besides=HANDOFF_FILE)
    call.reply.for_agent.append(
        f"Garrison: {printable(encodable(path))} was written on this machine and branch "
        f"{age(call.now - written['at'])} ({changes}), and no session has picked it up; "
        "if you are to continue that work, run `garrison handoff resume`."
    )
    call.acted.append("context")


def note_use(call: Call) -> None:
    """After a tool that may have written or read a handoff."""
    event = call.event
    if event.command and not event.edits:
        written, read = _by_command(event)
    elif event.failed:
        return
    else:
        names = (name for name in event.arguments.values() if isinstance(name, str) and event.tool is ToolKind.READ)
        written, read = list(event.edits), [os.path.join(event.cwd or "", name) for name in names]
    for baton in _batons(call, read):
        if (waiting := baton.waiting()) and waiting["writer"] != event.session:
            baton.claim()
    since = call.now - _JUST_NOW_S - (event.duration_ms or 0) / 1000
    for baton in _batons(call, [path for path in written if os.path.isfile(path) and os.stat(path).st_mtime > since]):
        baton.record(event.session)


def closes_out(event: Event) -> bool:
    """Whether the call begins the closeout's grace, as it does on the map."""
    from garrison.vendors.reading.calls import tool_call

    calls = [tool_call(ToolKind.EDIT, path=path) for path in event.edits]
    return any(call.closes_out for call in calls or [tool_call(ToolKind.SHELL, command=event.command)])


def _by_command(event: Event) -> tuple[list[str], list[str]]:
    """The files that it wrote, and those that it read. Our own commands keep the record too, but not from a sandbox."""
    import re

    from garrison.guard.leasing.shell import MAX_SCRIPT_CHARS, commands, resolve
    from garrison.guard.minding.commands import garrison_commands

    script, cwd = (event.command or "")[:MAX_SCRIPT_CHARS], event.cwd or os.getcwd()
    found = commands(script, cwd)
    targets = {"".join(filter(None, match.groups())) + HANDOFF_FILE for match in re.finditer(_REDIRECT, script)}
    written = [
        resolve(folder, os.path.expanduser(name)) for folder in {cwd, *(f for _, f in found)} for name in targets
    ]
    readers = ("cat", "head", "tail", "sed", "nl", "less", "bat")
    read = [resolve(folder, word) for (name, *words), folder in found if name in readers for word in words]
    for words, folder in garrison_commands(script, cwd) if not event.failed else ():
        if words[:2] in (["handoff", "write"], ["handoff", "resume"]) and (checkout := find_root(folder)):
            (written if words[1] == "write" else read).append(os.path.join(checkout[0], HANDOFF_FILE))
    return written, read


def _batons(call: Call, paths: list[str]) -> list[Baton]:
    """Of those paths that are the handoff at a worktree's root."""
    named = (os.path.split(path) for path in paths if os.path.isabs(path) and "\0" not in path)
    folders = {os.path.realpath(folder) for folder, name in named if name == HANDOFF_FILE}
    checkouts = (found for folder in folders if (found := find_root(folder)) and found[0] == folder)
    return [Baton(call.store, os.path.join(root, HANDOFF_FILE), git_dir) for root, git_dir in checkouts]
