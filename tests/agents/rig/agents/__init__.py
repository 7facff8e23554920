"""How to start each agent for one turn, with no account and a model on loopback."""

from rig.agents.base import Agent, Start, installed
from rig.agents.with_hooks import (
    Claude,
    Codex,
    Copilot,
    CopilotOnGpt,
    Gemini,
    Grok,
    Hermes,
    Kimi,
    Qwen,
)
from rig.agents.with_plugins import Cline, Kilo, OpenClaw, OpenCode, OpenCode2, Pi

__all__ = ["ALL", "Agent", "Claude", "Codex", "CopilotOnGpt", "Gemini", "Start", "installed"]

ALL = [Claude(), Gemini(), Codex(), Copilot(), Grok(), Qwen(), Kimi(), Hermes()]
ALL += [OpenCode(), OpenCode2(), Kilo(), Pi(), OpenClaw(), Cline()]
