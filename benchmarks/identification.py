"""Identification from raw images, with the networks that saw neither fold 0 nor species fold 0.

python -m benchmarks.identification DATA WORK/held-out
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import common, variants
from diatomgui.core import shipped
from diatomgui.core.contours.geometry import overlap
from diatomgui.core.errors import InputError
from diatomgui.core.taxonomy import names
from training import data

SHOWN = ("found", "identified_n", "genus", "species")


def index(folder: Path, crops: list[data.Crop]) -> Path:
    return common.write_index(
        folder / "crops.csv",
        ("file", "taxon", "um_per_px"),
        [(c.path, c.taxon, c.um_per_px) for c in crops],
    )


def main_valves(result: Path) -> dict[str, dict]:
    images = [image for image in json.loads(result.read_text())["images"] if image["specimens"]]
    return {
        Path(i["file"]).name: max(i["specimens"], key=lambda s: np.ptp(s["outline"], axis=0).prod())
        for i in images
    }


def below_species(crops: list[data.Crop], result: Path) -> None:
    """Among crops whose species has several known forms and was named right."""
    valves, right = main_valves(result), []
    divided = {" ".join(crop.taxon.split()[:2]) for crop in crops if len(crop.taxon.split()) > 2}
    for crop in crops:
        species = " ".join(crop.taxon.split()[:2])
        if (
            species in divided
            and (valve := valves.get(crop.path.name))
            and valve["ranks"]["species"][0]["name"] == species
        ):
            lower = {
                c["name"]: c["confidence"]
                for rank in names.RANKS[5:]
                for c in valve["ranks"].get(rank, ())
                if c["name"].startswith(species)
            }
            lower[species] = valve["ranks"]["species"][0]["confidence"] - sum(lower.values())
            right.append(max(lower, key=lower.__getitem__) == crop.taxon)
    print(f"varieties and forms within the species: {np.mean(right):.3f} of {len(right)}")


def wrong_species(source: Path, result: Path) -> None:
    """By epithet, since the analyst may place a species in another genus."""
    images, wrong = (
        {Path(i["file"]).name: i["specimens"] for i in json.loads(result.read_text())["images"]},
        [],
    )
    for field in (field for field in data.fields(source, "validation") if field.named):
        try:
            epithet = names.parse(field.name_as_typed).name.split()[1:2]
        except InputError:
            continue
        matched = [
            s["suggestion"]
            for s in images[field.path.name]
            if overlap(np.array(s["outline"]), field.named[0])[0] > 0.5
        ]
        wrong.append(
            any(s and " " in s["name"] and s["name"].split()[1:2] != epithet for s in matched)
        )
    print(f"fields given a wrong species: {np.mean(wrong):.3f} of {len(wrong)}")


def main(source: Path, weights: Path, folder: Path) -> None:
    crops, fields = data.crops(source), source / "fields"
    known, unknown = (
        weights / f"without {name} 0.diatommodel" for name in ("fold", "species_fold")
    )

    def report(title: str, inputs: Path, model: Path, shown: tuple[str, ...] = SHOWN) -> Path:
        result = common.identify(folder, inputs, "--model", model)
        print(
            title,
            common.score(
                source,
                "fields/labels.json" if inputs.parent == fields else "crops/index.csv",
                result,
                *shown,
            ),
            flush=True,
        )
        return result

    for title, place in (("shipped", shipped.weights("")), ("held-out", weights)):
        os.environ["DIATOMGUI_WEIGHTS"] = str(place)
        starter = place / "starter.diatommodel"
        wrong_species(
            source, report(f"validation fields, {title}", fields / "validation.csv", starter)
        )
    common.diatomgui(
        "train", fields / "train_valves.csv", "--with-starter", "--out", folder / "taught"
    )
    report(
        "validation fields, after training on the training fields",
        fields / "validation.csv",
        folder / "taught",
    )
    first = [crop for crop in crops if crop.fold == 0]
    below_species(first, report("fold 0", index(folder, first), known))
    report(
        "species fold 0", index(folder, [crop for crop in crops if crop.species_fold == 0]), unknown
    )
    common.diatomgui(
        "train",
        index(folder, [c for c in crops if c.species_fold == 0 and c.fold]),
        "--out",
        folder / "own",
    )
    report(
        "taught only the new species",
        index(folder, [c for c in first if c.species_fold == 0]),
        folder / "own",
    )
    for change in variants.CHANGES:
        report(
            f"a fifth of fold 0, {change}",
            variants.index_of(first[::5], change, folder),
            known,
            ("genus_top1", "species_top1"),
        )

    chosen = set(sorted({crop.taxon for crop in crops})[15::16])
    taught = [crop for crop in crops if crop.taxon in chosen and crop.fold]
    for title, options in (
        ("default", ()),
        ("published", ("--descriptors", "published", "--ensemble", "random_forest")),
    ):
        common.diatomgui("train", index(folder, taught), "--out", folder / "55", *options)
        report(
            f"{len(chosen)} taxa, {title} descriptors",
            index(folder, [c for c in first if c.taxon in chosen]),
            folder / "55",
            ("species_top1",),
        )
    common.diatomgui(
        "evaluate",
        index(folder, [c for c in crops if c.taxon in chosen]),
        "--descriptors",
        "published",
        "--ensemble",
        "random_forest",
        "--json",
        folder / "e.json",
    )
    print("the paper's table", json.loads((folder / "e.json").read_text())["published"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(common.data_folder(), Path(sys.argv[2]).resolve(), Path(scratch))
