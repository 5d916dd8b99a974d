"""Make sure that the browser tests have a Chromium to drive."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

SETTING = "TFNB_CHROMIUM"
COMMANDS = ("chromium", "chromium-browser", "google-chrome")


def find_chromium() -> str | None:
    """The browser that TFNB_CHROMIUM names, else the first on PATH, else None."""
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return found
        raise SystemExit(f"{SETTING} is {chosen!r}, which is not a program. Correct or unset it.")
    return next(filter(None, map(shutil.which, COMMANDS)), None)


def playwright_has_chromium() -> bool:
    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()


def install_commands() -> list[list[str]]:
    download = [sys.executable, "-m", "playwright", "install", "chromium"]
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("apt-get"):
        return [download]
    # Ubuntu's package only installs a snap, which does not run in a container.
    if platform.freedesktop_os_release()["ID"] != "debian":
        return [[*download, "--with-deps"]]
    return [
        ["apt-get", "update"],
        ["apt-get", "install", "--yes", "--no-install-recommends", "chromium", "fonts-liberation"],
    ]


def main() -> None:
    if find_chromium() or playwright_has_chromium():
        return
    for command in install_commands():
        if subprocess.call(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}):
            raise SystemExit(
                f"`{' '.join(command)}` failed. Install Chromium or Chrome, and put it on PATH "
                f"or name it in {SETTING}."
            )


if __name__ == "__main__":
    main()
