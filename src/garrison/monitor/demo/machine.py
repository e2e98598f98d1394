"""The made-up machine that the story runs on: its load follows who is at work."""

from dataclasses import replace

from garrison.monitor.demo.script import scatter
from garrison.world.load import SAMPLES, Cpu, Gpu, History, Load, Pool
from garrison.world.model import Session, World
from garrison.world.terms import Activity, BatchState

_SAMPLE_EVERY_S = 3
_GB = 2**30


def with_load(world: World, second: float) -> World:
    sample = int(second // _SAMPLE_EVERY_S)

    def about(key: str, percent: int) -> History:
        return tuple(percent * (80 + scatter(f"{key} {n}", 40)) / 100 for n in range(sample - SAMPLES + 1, sample + 1))

    def pool(used: int, total: int) -> Pool:
        return Pool(used_bytes=used, total_bytes=total, history=(100 * used / total,) * SAMPLES)

    sessions = tuple(_with_usage(session, sample) for session in world.sessions)
    working = sum(session.activity is Activity.WORKING for session in sessions)
    in_use = sum(thing.memory_bytes or 0 for things in (sessions, world.processes) for thing in things)
    is_classifying = any(batch.state is BatchState.RUNNING for batch in world.batches)
    cpu, gpu = about("cpu", 4 + 5 * working), about("gpu", 70 if is_classifying else 2)
    load = Load(
        at=world.now,
        cpu=Cpu(name="Demo CPU", cores=8, threads=16, percent=cpu[-1], temperature_c=44 + 3 * working, history=cpu),
        ram=pool(6 * _GB + in_use, 32 * _GB),
        ram_geometry="2x16G",
        gpus=(
            Gpu(
                name="Demo GPU",
                percent=gpu[-1],
                temperature_c=63 if is_classifying else 41,
                history=gpu,
                vram=pool((5 if is_classifying else 1) * _GB, 16 * _GB),
            ),
        ),
    )
    return replace(world, sessions=sessions, load=load)


def _with_usage(session: Session, sample: int) -> Session:
    if session.parent_id or session.pid is None:
        return session
    busy = 4 + scatter(f"{session.id} {sample}", 60) if session.activity is Activity.WORKING else 0
    return replace(session, cpu_percent=busy, memory_bytes=(280 + scatter(session.id, 500)) << 20)
