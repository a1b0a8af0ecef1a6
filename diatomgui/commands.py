"""What each command does. They call the same workspace functions as the window."""

import json
import sys
import tempfile
from argparse import ArgumentError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from diatomgui.core import atomic
from diatomgui.core.errors import InputError
from diatomgui.core.features import describe
from diatomgui.core.imaging import files
from diatomgui.core.learn.examples import Examples
from diatomgui.core.learn.model import Recipe
from diatomgui.core.progress import CORES, Progress
from diatomgui.core.reports import counts, sheets, spreadsheets
from diatomgui.core.store import model_file, project_file
from diatomgui.core.taxonomy.tree import Taxonomy
from diatomgui.core.workspace import (
    demo,
    exporting,
    identifying,
    importing,
    inputs,
    learning,
    surveying,
    training,
    upkeep,
)
from diatomgui.core.workspace.analysis import Options
from diatomgui.core.workspace.inputs import Failure
from diatomgui.core.workspace.session import Session, back_up


def run(command: str, options: Namespace) -> int:
    """0 if all went well, 1 if some inputs failed."""
    action = {
        "identify": _identify,
        "train": _train,
        "evaluate": _evaluate,
        "import": _import,
        "export": _export,
        "demo": _demo,
    }
    failures: list[Failure] = []
    try:
        action[command](options, failures)
    finally:
        for failure in failures:
            print(f"diatomgui: {failure}", file=sys.stderr)
    return 1 if failures else 0


@contextmanager
def _bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, disable=None, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def _check_outputs(options: Namespace, *paths: Path | None) -> None:
    """Before the work begins, and never over the user's own data."""
    for path in filter(None, paths):
        if not path.absolute().parent.is_dir() or path.is_dir():
            raise ArgumentError(None, f"{path} is not a place where a file can be written")
        is_input = path.exists() and any(
            other.exists() and path.samefile(other) for other in options.inputs
        )
        if is_input or (
            path.exists() and path.suffix.lower() in (*files.READERS, project_file.SUFFIX)
        ):
            raise ArgumentError(
                None, f"{path} is an input, an image or a project, and will not be overwritten"
            )


def _printed(images: Iterable[dict[str, Any]], failures: list[Failure]) -> Iterator[dict[str, Any]]:
    def line(*cells: object) -> None:
        with suppress(BrokenPipeError):
            tqdm.write(
                "{:<34} {:>5} {:>5} {:>9} {:>8} {:>6}  {}".format(
                    *("" if c is None else c for c in cells)
                )
            )

    line("file", "valve", "whole", "length µm", "width µm", "striae", "suggestion")
    for image in images:
        name = Path(image["file"]).name
        if image["error"]:
            failures.append(Failure(image["file"], image["error"]))
        elif not image["specimens"]:
            line(name, *[None] * 5, "no valves found")
        for number, valve in enumerate(image["specimens"], 1):
            suggestion = (
                "{name} ({confidence:.0%})".format(**valve["suggestion"])
                if valve["suggestion"]
                else "unlike anything known"
            )
            sizes = (
                valve[key] and f"{valve[key]:.1f}"
                for key in ("length_um", "width_um", "striae_in_10um")
            )
            line(name, number, "yes" if valve["whole"] else "no", *sizes, suggestion)
        yield image


def _identify(options: Namespace, failures: list[Failure]) -> None:
    _check_outputs(options, options.json, options.csv, options.xlsx)
    model, gathered = (
        training.load_model(options.model),
        inputs.gather(options.inputs, with_names=False),
    )
    failures += gathered.failures
    settings = Options(options.um_per_px, options.extractor)
    # Results wait on disk, so that memory does not grow with the number of images.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        with _bar("Identifying") as progress:
            for image in _printed(
                identifying.identify(gathered.tasks, model, settings, progress), failures
            ):
                print(json.dumps(image), file=spool)

        def lines() -> Iterator[str]:
            spool.seek(0)
            return iter(spool.readline, "")

        if options.json:
            with (
                atomic.writing(options.json) as scratch,
                scratch.open("w", encoding="utf-8") as file,
            ):
                file.write(f'{{"model": "{model.id}", "images": [\n')
                file.writelines(
                    ("," if number else "") + line for number, line in enumerate(lines())
                )
                file.write("]}\n")
        if options.csv:
            with atomic.writing(options.csv) as scratch:
                spreadsheets.write_csv(sheets.identified(map(json.loads, lines())), scratch)
        if options.xlsx:
            with atomic.writing(options.xlsx) as scratch:
                spreadsheets.write_xlsx([sheets.identified(map(json.loads, lines()))], scratch)


def _demo(_: Namespace, failures: list[Failure]) -> None:
    print("These are the identifications of the demo's synthetic slides.")
    with tempfile.TemporaryDirectory() as folder:
        results = identifying.identify(
            demo.generate(Path(folder)).tasks, training.load_model(None), Options()
        )
        list(_printed(results, failures))


def _labelled(options: Namespace, failures: list[Failure], descriptors: str) -> Examples:
    gathered = inputs.gather(options.inputs, named_folders=True)
    with _bar("Describing") as progress:
        examples = identifying.labelled_examples(
            gathered, Options(options.um_per_px, options.extractor, descriptors), progress
        )
    failures += gathered.failures
    if not len(examples):
        raise InputError(
            "no named valves were found; give an index with a taxon column, "
            "a folder of folders named by taxon, or a project"
        )
    return examples


def _recipe(options: Namespace) -> Recipe:
    if options.with_starter and options.descriptors != "learned":
        raise ArgumentError(None, "the starter model holds only the learned descriptors")
    return Recipe(describe.versioned(options.descriptors), options.ensemble, options.with_starter)


def _train(options: Namespace, failures: list[Failure]) -> None:
    _check_outputs(options, options.out)
    recipe, base = _recipe(options), Examples.of([])
    if options.onto:
        earlier = training.load_model(options.onto)
        if earlier.recipe.descriptors != recipe.descriptors:
            raise ArgumentError(
                None,
                f"{options.onto} uses the {describe.set_of(earlier.recipe.descriptors)} descriptors",
            )
        recipe, base = (
            recipe._replace(with_starter=recipe.with_starter or earlier.recipe.with_starter),
            training.inherited(earlier),
        )
    examples = base + _labelled(options, failures, options.descriptors)
    with _bar("Training") as progress:
        model = training.fit(recipe, examples, Taxonomy(), progress)
    model_file.save(model, options.out)
    print(
        f"Model {model.id}: {len(examples)} valves of {len(set(examples.lineages))} "
        f"taxa{', and the starter' * recipe.with_starter}, in {options.out}"
    )


def _evaluate(options: Namespace, failures: list[Failure]) -> None:
    _check_outputs(options, options.json)
    recipe = _recipe(options)
    own = _labelled(options, failures, options.descriptors)
    with _bar("Cross-validating") as progress:
        report = training.cross_validate(
            recipe, training.all_examples(recipe, own, Taxonomy()), options.folds, progress
        )
    print(f"{report['valves']} valves on {report['slides']} images, {options.folds} folds")
    for part, heading in (("ranks", "rank"), ("taxa", "taxon")):
        print(f"\n{heading:<48} valves  accuracy")
        for name, row in report[part].items():
            print(f"{name:<48} {row['valves']:>6} {row['accuracy']:>9.1%}")
    if options.paper_table or not recipe.learned:
        with _bar("The paper's table") as progress:
            described = _labelled(options, [], "published") if recipe.learned else own
            report["published"] = training.paper_table(described, options.folds, progress)
        print(f"\n{'published descriptors':<24} bagging  random forest")
        for group, row in report["published"].items():
            print(f"{group:<24} {row['bagging']:>7.1%} {row['random_forest']:>14.1%}")
    if options.json:
        report["confusions"] = [
            {"named": c["named"], "predicted": c["predicted"], "valves": len(c["keys"])}
            for c in report["confusions"]
        ]
        with atomic.writing(options.json) as scratch:
            scratch.write_text(json.dumps(report, indent=1), encoding="utf-8")


def _import(options: Namespace, failures: list[Failure]) -> None:
    if options.project.suffix.lower() != project_file.SUFFIX:
        raise ArgumentError(
            None, f"the project comes first, and its name ends in {project_file.SUFFIX}"
        )
    with closing(Session(options.project, create=True)) as session:
        project = session.project
        if session.read_only:
            raise InputError(f"{options.project} is read-only: {session.read_only}")
        if project.slides:
            back_up(project, session.path)
        model = learning.current_model(project, session.taxonomy)
        settings = Options(
            options.um_per_px, options.extractor, describe.set_of(model.recipe.descriptors)
        )
        gathered = inputs.gather(options.inputs, options.named_folders, session.taxonomy)
        failures += gathered.failures
        with _bar("Adding images") as progress:
            for batch in importing.read(gathered.tasks, settings, progress):
                edit, refused = importing.stored(project, batch)
                session.record(edit)
                failures += refused
        with _bar("Finding valves") as progress:
            for piece in surveying.run(
                surveying.pieces(project, project.slides),
                session.pictures,
                settings,
                CORES,
                progress,
            ):
                session.record(surveying.stored(project, piece))
                failures += [Failure(piece.slide.path, piece.error)] if piece.error else []
        with _bar("Identifying") as progress:
            for records in upkeep.refreshed(
                project,
                project.specimens.values(),
                model.recipe.descriptors,
                model,
                session.pictures,
                progress,
            ):
                session.record(upkeep.stored(project, records))
        print(
            f"{options.project}: {len(project.slides)} images, "
            f"{len(project.specimens)} outlines, {len(project.determinations)} named"
        )


def _export(options: Namespace, failures: list[Failure]) -> None:
    wanted = {kind: path for kind in exporting.EXPORTS if (path := getattr(options, kind))}
    if not wanted or len({path.resolve() for path in wanted.values()}) < len(wanted):
        raise ArgumentError(
            None,
            "name one or more exports, each with a file of its own, such as --counts counts.xlsx",
        )
    for kind, path in wanted.items():
        try:
            exporting.check(kind, path, options.overwrite)
        except InputError as error:
            raise ArgumentError(None, str(error)) from error
        except FileExistsError as error:
            if not (
                sys.stdin.isatty() and input(f"Replace {path}? [y/N] ").lower().startswith("y")
            ):
                raise ArgumentError(
                    None, f"{path} exists; choose another name or add --overwrite"
                ) from error
    with closing(
        project_file.ProjectFile(options.project, read_only="it is being exported")
    ) as file:
        request = exporting.Request(
            file.project,
            options.rank or counts.AS_NAMED,
            options.samples_as_rows,
            options.magnification,
            options.ids,
        )
    for kind, path in wanted.items():
        try:
            with _bar(f"Writing {path.name}") as progress:
                notes = exporting.export(kind, request, path, True, progress)
            print(f"Wrote {path}.", *notes)
        except InputError as error:
            failures.append(Failure(f"--{kind}", str(error)))
