"""Stands in for `garrison hook VENDOR`: it logs each Event, and answers with everything that a Reply can say."""

import json
import sys

from garrison.base.lazy import load
from garrison.vendors.hooking import Moment, Reply


def answer(event, dialect):
    reply = Reply()
    if event.moment in dialect.TELLS_AGENT:
        reply.for_agent.append(f"note-at-{event.moment}")
    if event.moment in dialect.TELLS_PERSON and event.person_sees:
        reply.for_person.append(f"word-at-{event.moment}")
    if event.moment is Moment.BEFORE_TOOL and any(path.endswith("held.py") for path in event.edits):
        reply.deny = "probe-denies"
    if event.moment is Moment.SUBAGENT_END and event.text == "First report":
        reply.deny = "probe-sends-back"
    if event.moment is Moment.AFTER_TOOL and "seq" in (event.command or ""):
        reply.output = f"probe-read-{len((event.output or '').split())}-words"
    return reply


def main(log, vendor):
    dialect = load(f"garrison.vendors.{vendor}.hooks")
    if event := dialect.parse(json.load(sys.stdin)):
        with open(log, "a") as file:
            file.write(json.dumps({name: getattr(event, name) for name in dir(event) if name[0] != "_"}) + "\n")
        if rendered := dialect.render(event, answer(event, dialect)):
            print(json.dumps(rendered))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[-1])
