"""Programs that build, check and measure tfnb. None of them ships in the wheel."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
