"""Reading names as people type them. A name's rank and parents below the genus follow from its form."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from diatomgui.core.errors import InputError

RANKS = ("class", "order", "family", "genus", "species", "subspecies", "variety", "form")
NOT_A_DIATOM = "not a diatom"
LONGEST_NAME = 300

_ENDINGS = {"phyceae": "class", "ales": "order", "aceae": "family"}
_MARKER_RANKS = {"subsp.": "subspecies", "var.": "variety", "f.": "form"}
_MARKERS = {
    **dict.fromkeys(("subsp", "ssp", "subspecies"), "subsp."),
    **dict.fromkeys(("var", "v", "variety", "varietas"), "var."),
    **dict.fromkeys(("f", "fo", "fa", "forma", "form"), "f."),
}
_QUALIFIERS = {
    **dict.fromkeys(("cf", "cfr", "?"), "cf."),
    **dict.fromkeys(("gr", "group", "groep", "agg", "complex", "sl"), "s.l."),
    "aff": "aff.",
    "ss": "s.s.",
}
_PARTICLES = {
    "de",
    "van",
    "von",
    "der",
    "den",
    "du",
    "in",
    "ex",
    "et",
    "da",
    "di",
    "emend",
    "sensu",
}
_GENUS_AUTHORS = {
    "agardh", "bory", "brébisson", "cleve", "crawford", "ehrenberg", "greville", "grunow", "hassall",
    "hendey", "hustedt", "krammer", "kützing", "lange-bertalot", "mann", "mereschkowsky", "pfitzer",
    "rabenhorst", "round", "thwaites", "turpin",
}  # fmt: skip
_JOINERS = {"en", "and", "or", "of", "und", "oder", "ou", "+", "/"}
_EPITHET = re.compile(r"[^\W\d_]{2,}(-[^\W\d_]+)*")


class Name(NamedTuple):
    """A name in its standard form, with what was typed round it."""

    name: str
    qualifier: str = ""
    authority: str = ""


@lru_cache(maxsize=65536)
def rank_of(name: str) -> str | None:
    """The rank of a name in its standard form; none for `NOT_A_DIATOM`."""
    words = name.split()
    if name == NOT_A_DIATOM:
        return None
    if len(words) <= 1:
        return next((rank for end, rank in _ENDINGS.items() if name.endswith(end)), "genus")
    return _MARKER_RANKS.get(words[-2], "species")


def named_parent(name: str) -> str | None:
    """The parent that the name itself spells out: a species's genus, a variety's species."""
    words, rank = name.split(), rank_of(name)
    if rank == "species":
        return words[0]
    return " ".join(words[:-2]) if rank in _MARKER_RANKS.values() else None


def certain_part(name: str, qualifier: str) -> str:
    """What a determination vouches for: with cf. or aff., only the parent."""
    return (named_parent(name) or name) if qualifier in ("cf.", "aff.") else name


def with_qualifier(name: str, qualifier: str) -> str:
    """`Navicula cf. cryptotenella`, `Achnanthidium minutissimum s.l.`"""
    if qualifier not in ("cf.", "aff."):
        return f"{name} {qualifier}".strip()
    parent = named_parent(name) or ""
    return f"{parent} {qualifier} {name[len(parent) :].strip()}".strip()


def styled(name: str) -> list[tuple[str, bool]]:
    """The words of a name, each with whether it is set in italics."""
    words = name.split()
    if name == NOT_A_DIATOM or (len(words) == 1 and rank_of(name) != "genus"):
        return [(name, False)]
    upright_from = words.index("sp.") if "sp." in words else len(words)
    return [(w, i < upright_from and not w.endswith(".")) for i, w in enumerate(words)]


def parse(typed: str) -> Name:
    """One name from free text. Raises `InputError` where there is none, or more than one."""
    if len(typed) > LONGEST_NAME:
        raise InputError(f"a name has at most {LONGEST_NAME} characters")
    text = " ".join(unicodedata.normalize("NFC", typed).replace("_", " ").split())
    if text.lower() in (NOT_A_DIATOM, "debris"):
        return Name(NOT_A_DIATOM)
    text = re.sub(r"(?i)\bs(\.|ensu) ?l(\.|ato\b|$)", " sl ", text)
    text = re.sub(r"(?i)\bs(\.|ensu) ?s(\.|tr\.|tricto\b|$)", " ss ", text)
    text = re.sub(r"(?i)\b(var|ssp|subsp|fo|f|cf|aff|sp)\.(?=\w)", r"\1. ", text)
    text = re.sub(r"(?i)\bsp(?=\d)", "sp. ", text)
    words = re.findall(r"\([^)]*\)|\?|[^\s?(]+", text)
    qualifiers = [_QUALIFIERS[_bare(w)] for w in words if _bare(w) in _QUALIFIERS]
    words = [w for w in words if _bare(w) not in _QUALIFIERS and not re.fullmatch(r"\[\d+\]", w)]
    if not words or not re.fullmatch(r"[^\W\d_][\w-]+", words[0]):
        raise InputError(f"“{typed}” does not begin with the name of a genus, written in full")
    shouted = text.isupper()
    is_code = shouted and len(words) == 1 and len(words[0]) == 4
    name = [words[0] if is_code else words[0].capitalize()]
    authority: list[str] = []
    rest = words[1:]
    if len(rest) > 1 and re.fullmatch(r"\([A-Z][a-z]+\)", rest[0]) and rest[1].islower():
        rest.pop(0)  # a subgenus or a former genus
    if rest and _bare(rest[0]) in ("sp", "spp", "spec", "species"):
        if label := [w for w in rest[1:] if not w.startswith("(") and _bare(w) not in _MARKERS]:
            name += ["sp.", *label]
        rest = []
    elif len(rest) == 1 and rest[0].isdigit():
        name, rest = [name[0], "sp.", rest[0]], []
    elif len(rest) == 1 and re.fullmatch(r"\([a-z]+\)", rest[0]):
        name, rest, qualifiers = [name[0], rest[0][1:-1]], [], ["cf."]
    elif rest and rank_of(name[0]) == "genus" and _begins_with_epithet(rest):
        name.append(rest.pop(0).lower())
    while rest:
        word = rest.pop(0)
        if _bare(word) in _MARKERS and len(name) > 1 and rest and _EPITHET.fullmatch(rest[0]):
            name += [_MARKERS[_bare(word)], rest.pop(0).lower()]
            authority = []
        elif word == "morphotype" and rest:
            authority += [word, rest.pop(0)]
        elif not authority and _unexplained(word, rest):
            raise InputError(f"“{typed}” is not one name: “{word}” is neither a rank nor an author")
        elif authority or not word.isdigit():  # a bare number counts the photographs
            authority.append(word)
    return Name(" ".join(name), qualifiers[0] if qualifiers else "", " ".join(authority))


def _begins_with_epithet(words: list[str]) -> bool:
    """Whether what follows a genus is an epithet, perhaps capitalised, and not the genus's author."""
    first, second = words[0], words[1] if len(words) > 1 else ""
    if not _EPITHET.fullmatch(first) or first.lower() in _PARTICLES | _GENUS_AUTHORS:
        return False
    goes_on = second in ("&", "et", "ex", "in") or re.fullmatch(r"[A-Z]\.|\d{4}", second)
    return first.islower() or not goes_on


def _bare(word: str) -> str:
    return word.lower().rstrip(".,")


def _unexplained(word: str, following: list[str]) -> bool:
    """A second name, or a third epithet without its rank."""
    if word.lower() in _JOINERS or (word.islower() and word[0].isalpha()):
        return _bare(word) not in _PARTICLES
    after = following[0] if following else ""
    second_epithet = (
        after.isalpha() and after.islower() and after not in _PARTICLES | _MARKERS.keys()
    )
    return word.isalpha() and second_epithet and len(after) > 3
