"""What any model that drives the robot is told."""

from pathlib import Path

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
