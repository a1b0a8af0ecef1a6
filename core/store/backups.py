"""Where a project's rotating backups are kept: in the user's data folder, away from sync clients."""

import hashlib
from datetime import datetime
from pathlib import Path

import platformdirs

KEPT = 10


def folder(project: Path) -> Path:
    """Named by the project's path, so that it is found even if the project no longer opens."""
    digest = hashlib.sha256(bytes(project.absolute())).hexdigest()[:10]
    return (
        platformdirs.user_data_path("diatomgui", appauthor=False)
        / "backups"
        / f"{project.stem[:60]}-{digest}"
    )


def listed(project: Path) -> list[Path]:
    """Newest first."""
    return sorted(folder(project).glob("*.diatom"), reverse=True)


def new_path(project: Path, reason: str = "routine") -> Path:
    folder(project).mkdir(parents=True, exist_ok=True)
    return folder(project) / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f} {reason}.diatom"


def rotate(project: Path) -> None:
    """Keep the newest routine backups, the last of as many earlier days, and all others."""
    routine = [path for path in listed(project) if path.stem.endswith("routine")]
    daily = {path.name[:10]: path for path in reversed(routine[KEPT:])}
    for path in set(routine[KEPT:]) - set(list(daily.values())[-KEPT:]):
        path.unlink(missing_ok=True)
