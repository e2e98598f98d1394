"""HANDOFF.md: what one session leaves for the next, and what has changed since."""

from garrison.handoff.baton.model import Resumed, Written
from garrison.handoff.baton.relay import resume_handoff, write_handoff
from garrison.handoff.baton.render import resumed_text, written_text

__all__ = ["Resumed", "Written", "resume_handoff", "resumed_text", "write_handoff", "written_text"]
