"""Finding image files, telling them apart by content, and handing each to its reader."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from diatomgui.core.errors import InputError
from diatomgui.core.imaging import photo_reader, tiff_reader, vendor_readers
from diatomgui.core.imaging.source import Source

READERS: dict[str, Callable[[Path], list[Source]]] = {
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".bmp"), photo_reader.sources),
    **dict.fromkeys((".tif", ".tiff", ".btf", ".svs"), tiff_reader.sources),
    **dict.fromkeys((".ndpi", ".mrxs"), vendor_readers.scanner),
    ".czi": vendor_readers.czi,
    ".nd2": vendor_readers.nd2,
    ".lif": vendor_readers.lif,
}
SAMPLED = 2**18  # bytes that a fingerprint reads at each of 8 places


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a cause in words."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(error.strerror or str(error)) from error
    except Exception as error:
        kind = path.suffix[1:].upper()
        raise InputError(f"it is damaged, cut short or not a {kind} file ({error})") from error


def sources(path: Path) -> list[Source]:
    """The images in a file, from its headers alone."""
    with reading(path):
        if not path.stat().st_size:
            raise InputError("the file is empty")
        if path.suffix.lower() not in READERS:
            raise InputError(f"its type is not one that can be read ({', '.join(READERS)})")
        if found := READERS[path.suffix.lower()](path):
            return found
    raise InputError("it holds no image")


def natural_order(text: str) -> list[tuple[str, int]]:
    """A sort key that puts `field 2` before `field 10`."""
    return [
        (letters, int(digits or 0))
        for letters, digits in re.findall(r"(\D*)(\d{0,18})", text.lower())
    ]


def images_in(folder: Path) -> list[Path]:
    """Every image below a folder, less hidden files and the data folders of MRXS scans."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            f
            for f in folders
            if not f.startswith(".") and f != "__MACOSX" and f"{f}.mrxs" not in files
        ]
        found += [
            Path(parent, f) for f in files if f[0] != "." and Path(f).suffix.lower() in READERS
        ]
    return sorted(found, key=lambda path: [natural_order(part) for part in path.parts])


def fingerprint(path: Path) -> str:
    """The size and a digest of the content, which is sampled in a large file."""
    with reading(path), path.open("rb") as file:
        size, digest = path.stat().st_size, hashlib.sha256()
        for place in range(8):
            file.seek(max(place * SAMPLED, (size - SAMPLED) * place // 7))
            digest.update(file.read(SAMPLED))
    return f"{size}-{digest.hexdigest()[:24]}"
