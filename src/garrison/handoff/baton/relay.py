"""Write the file at the end of one session, and read it at the start of the next."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.markdown import MAX_BYTES, Document, read_document
from garrison.base.plumbing import git
from garrison.base.roots import find_root
from garrison.base.saving import locked, replace_file, writing
from garrison.base.text import encodable
from garrison.handoff.baton import facts
from garrison.handoff.baton.draft import FACTS, UNSAID, Draft, find_stamp, plain
from garrison.handoff.baton.model import Resumed, Written
from garrison.handoff.baton.render import fact_lines
from garrison.handoff.records import Site, now
from garrison.handoff.snapshot import tree_id
from garrison.ledger.batons import Baton
from garrison.ledger.guards import GuardStore
from garrison.world.terms import HANDOFF_FILE

MAX_CHARACTERS = 20_000


def write_handoff(
    folder: Path | str, *, goal: str | None = None, decisions: Sequence[str] = (), next_steps: Sequence[str] = ()
) -> Written:
    """Draft or update HANDOFF.md at the root of the worktree. A part that is not given stays as it is."""
    if (size := sum(map(len, [goal or "", *decisions, *next_steps]))) > MAX_CHARACTERS:
        raise UserError(
            f"The handoff has {size:,} characters; the limit is {MAX_CHARACTERS:,}. Nothing was written.",
            hint="Put the detail in a file or an artifact, and name it in the handoff.",
        )
    parts = {
        "Goal": plain([goal or ""]),
        "Decisions": [f"- {line}" for line in plain(decisions)],
        "Next steps": [f"{number}. {line}" for number, line in enumerate(plain(next_steps), 1)],
    }
    site = Site(Path(folder))
    path = site.root / HANDOFF_FILE
    with writing(), locked(site.common_dir / "garrison-handoff.lock"):
        draft = Draft(read_document(path, site.root) if os.path.lexists(path) else Document(b""))
        for title, lines in parts.items():
            if lines or draft.is_new:
                draft.put(title, lines or [UNSAID])
        at, tree, commit = now().astimezone().replace(microsecond=0), tree_id(site.root), facts.commit_id(site, "HEAD")
        nothing = git(site.root, "hash-object", "-t", "tree", "--stdin").decode().strip()
        changed, receipts = facts.changed_since(site, commit or nothing, tree) or (), facts.receipts_for(site, tree)
        draft.put(FACTS, list(fact_lines(facts.branch(site), at, tree, commit, changed, receipts)))
        data = draft.stamped(at, tree, commit)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} would pass the limit of 1 MiB. Nothing was written.", hint="Shorten it.")
        replace_file(path, data)
    with _baton(site) as baton:
        baton.record()
    return Written(
        path=encodable(str(path)),
        at=at,
        tree=tree,
        commit=commit,
        changed=changed,
        receipts=receipts,
        kept=tuple(draft.kept),
        unstated=draft.unstated(),
    )


def resume_handoff(folder: Path | str) -> Resumed:
    """Read HANDOFF.md, whoever wrote it, and find what has changed since. The file itself never counts as a change."""
    site = Site(Path(folder))
    path = site.root / HANDOFF_FILE
    if not os.path.lexists(path):
        raise UserError(f"There is no {path}.", hint="`garrison handoff write` drafts one.")
    document = read_document(path, site.root)
    line, stamp = find_stamp(document)
    tree = tree_id(site.root)
    compared_with = changed = commits = None
    for baseline, old, commit in facts.baselines(site, stamp):
        if (changed := facts.changed_since(site, old, tree)) is not None:
            compared_with, commits = baseline, facts.commits_since(site, commit)
            break
    with _baton(site) as baton:
        baton.claim()
    return Resumed(
        path=encodable(str(path)),
        text=(document if line is None else document.spliced(line, line + 1, [])).text().strip(),
        written_at=stamp.at if stamp else None,
        written_tree=stamp.tree if stamp else None,
        tree=tree,
        compared_with=compared_with,
        changed=changed,
        commits=commits,
        receipts=facts.receipts_for(site, tree),
    )


@contextmanager
def _baton(site: Site) -> Iterator[Baton]:
    """For the pointer that a new session gets. A machine store that cannot be written costs only that."""
    _, git_dir = find_root(str(site.root)) or ("", str(site.common_dir))
    with suppress(UserError, OSError), closing(GuardStore()) as store:
        yield Baton(store, str(site.root / HANDOFF_FILE), git_dir)
