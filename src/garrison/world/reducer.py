"""Fold observations into the state."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from garrison.world import observations as o
from garrison.world import relay
from garrison.world.background import fold, without_old_batches
from garrison.world.load import Load
from garrison.world.names import arriving_name, with_names
from garrison.world.session import apply
from garrison.world.state import SessionState, State


def reduce(state: State, observations: Iterable[o.Observation], now: datetime) -> State:
    """The next state. Observations are taken one at a time, so a stream of any length will do."""
    sessions, sensors = dict(state.sessions), dict(state.sensors)
    milestones, silences = set(state.milestones), state.silences
    names, background, trees, load = state.names, state.background, state.trees, state.load
    quotas, waves = state.quotas, state.waves

    def note(milestone: o.Milestone | None) -> None:
        if milestone:
            milestones.add(milestone)

    for observation in observations:
        match observation:
            case o.SensorRead():
                sensors[observation.name, observation.looked_in] = observation
            case o.LedgerRead():
                milestones.update(observation.milestones)
                silences = {silenced.alert_id: silenced for silenced in observation.silences}
                before, names = names, {named.session: named.name for named in observation.names}
                sessions = with_names(sessions, before, names)
            case o.TreesMeasured():
                trees = observation.trees
            case Load():
                load = observation
            case o.QuotasRead():
                quotas = observation.quotas
            case o.WavesRead():
                waves = observation.waves
            case o.SessionOpened():
                sessions[observation.session] = _opened(observation, sessions, names, state)
            case o.Forgotten():
                sessions.pop(observation.session, None)
            case o.Fact() if session := sessions.get(observation.session):
                if isinstance(observation, o.FileEdited):
                    note(relay.handoff_written(session, observation))
                elif isinstance(observation, o.ContextMeasured | o.Compacted):
                    # The last chance to see rot that the next number hides.
                    note(relay.rot_reached(session, observation.at, milestones))
                sessions[session.id] = apply(session, observation)
            case _ if isinstance(observation, o.BackgroundFact):
                background = fold(background, observation)

    for session in sessions.values():
        # A session that ended within its closeout grace does not rot afterwards.
        note(relay.rot_reached(session, session.last_record_at if session.ended else now, milestones))
    background = without_old_batches(background, now)
    steps = frozenset(milestones)
    return State(state.settings, sessions, sensors, steps, silences, names, background, trees, load, quotas, waves)


def _opened(
    fact: o.SessionOpened, sessions: dict[str, SessionState], names: Mapping[str, str], state: State
) -> SessionState:
    before = sessions.get(fact.session)
    session = SessionState(
        id=fact.session,
        vendor=fact.vendor,
        name=before.name if before else arriving_name(fact.session, sessions, names),
        started_at=fact.at,
        last_record_at=fact.at,
        configured_goal_tokens=state.settings.handoff_goal_tokens,
        cwd=fact.cwd,
        parent_id=fact.parent_id,
        role=fact.role,
        recorded_branch=fact.branch,
    )
    if before is None:
        return session
    # A rewritten transcript undoes no edit on disk and ends no process.
    return session._replace(
        edited_files=before.edited_files,
        recent_edits=before.recent_edits,
        stored_edits=before.stored_edits,
        approvals=before.approvals,
        owner=before.owner,
        owner_gone=before.owner_gone,
        worker=before.worker,
        denials=before.denials,
    )
