"""Dispatch a brief; correct, supersede or cancel it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from garrison.base.config import handoff_settings
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.handoff import brief as briefs
from garrison.handoff import stops, waves
from garrison.handoff.accept import corrected
from garrison.handoff.announcing import changing_waves
from garrison.handoff.model import Assignment, Brief, State
from garrison.handoff.reading import checked
from garrison.handoff.records import Records, Site, new_id, now
from garrison.handoff.sketches import sketch_of
from garrison.handoff.snapshot import tree_id
from garrison.handoff.survey import Survey
from garrison.handoff.wording import gist, remark

_ARTIFACT_ID = re.compile(r"\bart-[0-9a-f]{12}\b")


def dispatch(
    site: Site, brief: Brief, wave_id: str | None, replaces: str | None = None, *, supervised: bool = False
) -> Assignment:
    if encodable(str(site.directory)) != str(site.directory):
        raise UserError(f"The name of {site.directory} is not UTF-8, so no brief can hold it.", hint="Rename it.")
    settings = handoff_settings(site.root)
    brief = briefs.tidied(brief, site.root, settings.max_turns)
    id, at, tree = new_id("asg"), now(), tree_id(site.root)
    sketch = sketch_of(site.root, tree) if site.is_shared else None
    with changing_waves(site) as records:
        replaced = _not_superseded(records, replaces) if replaces else None
        wave = waves.joined(records, wave_id, replaced)
        stops.refuse_if_stopped(records, wave, brief, replaced)
        brief = structs.replace(brief, decisions=tuple(dict.fromkeys((*brief.decisions, *stops.constraints(wave)))))
        text = briefs.text_of(id, brief, str(site.root), settings.max_summary_chars, supervised=supervised)
        tokens = estimate_tokens(text)
        briefs.refuse_if_long(brief, tokens, settings.max_brief_tokens)
        outdated = {other.id: other for other in _asked_before(records, brief, site, wave.id)}
        outdated |= {replaced.id: replaced} if replaced else {}
        assignment = Assignment(
            id=id,
            wave=wave.id,
            round=1 + max((other.round for other in records.assignments.newest(wave.id) if other.report), default=0),
            brief=brief,
            text=text,
            tokens=tokens,
            warnings=(*briefs.flags(brief), *_unknown_artifacts(records, text)),
            worktree=str(site.root),
            directory=str(site.directory),
            tree=tree,
            at=at,
            replaces=replaces,
            dropped_decisions=_dropped(list(outdated.values()), brief),
            clone=site.clone,
            sketch=sketch,
        )
        for other in outdated.values():
            reason = f"{id} has superseded it{f' in the later wave {wave.id}' if other.wave != wave.id else ''}."
            records.assignments.change(other, state=State.SUPERSEDED, replaced_by=id, reason=reason)
        return records.assignments.add(assignment, wave.id)


def correct(site: Site, id: str, correction: str | None, wave_id: str | None) -> Assignment:
    """The correction gets an id of its own, so that a report from an agent who never saw it cannot pass for one."""
    with site.records() as records:
        assignment = records.assignments.get(id)
        submission = records.report_of(assignment)
    survey = Survey(site)
    changed = survey.freshness(assignment, submission).changed if submission else ()
    brief = corrected(assignment, changed, survey.worktree_of(assignment))
    if correction := remark(correction, "The correction"):
        brief = structs.replace(brief, inputs=(*brief.inputs, f"Correction: {correction}"))
    is_ours = not site.is_elsewhere(assignment.clone, assignment.worktree)
    home = next(filter(os.path.isdir, (assignment.directory, assignment.worktree)), None) if is_ours else None
    return dispatch(Site(Path(home)) if home else site, checked(brief, Brief, "The corrected brief"), wave_id, id)


def cancel(site: Site, id: str, reason: str | None) -> Assignment:
    reason = remark(reason, "The reason")
    with changing_waves(site) as records:
        assignment = _not_superseded(records, id)
        if not assignment.standing:
            return assignment
        return records.assignments.change(assignment, state=State.CANCELLED, reason=reason)


def _not_superseded(records: Records, id: str) -> Assignment:
    assignment = records.assignments.get(id)
    if assignment.state is State.SUPERSEDED:
        hint = f"Use {assignment.replaced_by}." if assignment.replaced_by else "Write a new brief."
        raise UserError(f"{id} no longer stands: {assignment.reason}", hint=hint)
    return assignment


def _asked_before(records: Records, brief: Brief, site: Site, wave_id: str) -> Iterator[Assignment]:
    """A later wave that puts the same question to the same agent supersedes the earlier one."""
    ids = [wave.id for wave in records.waves.oldest()]
    earlier = set(ids[: ids.index(wave_id)])
    for other in records.recent_assignments():
        if (
            other.standing
            and other.wave in earlier
            and other.is_in(site.clone, str(site.root))
            and other.brief.question == brief.question
        ):
            yield other


def _dropped(outdated: list[Assignment], brief: Brief) -> tuple[str, ...]:
    in_force = set(map(gist, brief.decisions))
    earlier = (text for other in outdated for text in (*other.dropped_decisions, *other.brief.decisions))
    return tuple(dict.fromkeys(text for text in earlier if gist(text) not in in_force))


def _unknown_artifacts(records: Records, text: str) -> Iterator[str]:
    for id in dict.fromkeys(_ARTIFACT_ID.findall(text)):
        if records.artifacts.find(id) is None:
            yield f"It names {id}, which is no artifact of this repository."
