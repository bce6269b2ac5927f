from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from placeguard.errors import PlaceguardError
from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout
from placeguard_services.cli.outputs import check_outputs

if TYPE_CHECKING:
    import polars as pl

    from placeguard.files import Layout


def _file(meaning: str) -> Any:
    return Option(metavar="F", help=meaning)


def _number(meaning: str) -> Any:
    return Option(metavar="N", help=meaning)


@with_layout
def command(
    checkins: Annotated[Path, Argument(help="A file of check-ins, or - for standard input.")],
    friends: options.Friends = None,
    region: options.Regions = None,
    attacks: Annotated[
        str, Option(metavar="A,B", help="The attacks to run.")
    ] = "trajectory,multinomial,temporal,social,hybrid,fused",
    split: Annotated[
        Literal["random", "later"] | None,
        Option(
            help="One threat model: the leak overlaps the public history (random) or comes after "
            "it (later). Unset: both."
        ),
    ] = None,
    leaked: Annotated[
        str, Option(metavar="N,M", help="How many check-ins leak, each from 1 to 10.")
    ] = "1,5,10",
    runs: Annotated[int | None, _number("How often to repeat the experiment. Unset: 1.")] = None,
    seed: Annotated[int | None, _number("Decides every random draw. Unset: 0.")] = None,
    targets: Annotated[int | None, _number("The most users to attack. Unset: 2500.")] = None,
    min_checkins: Annotated[
        int | None, _number("A user with fewer check-ins is left out. Unset: 11.")
    ] = None,
    time_constant: Annotated[
        float | None, Option(metavar="HOURS", help="Let the trajectory attack weigh time.")
    ] = None,
    resolution: Annotated[
        list[str] | None,
        Option(metavar="KM,HOURS", help="For unicity: 0.5,24 or place,any. May be repeated."),
    ] = None,
    what_if: Annotated[bool, Option("--what-if", help="Try defences: risk and utility.")] = False,
    target_risk: Annotated[
        float | None, Option(metavar="P", help="Name the mildest defence with a risk of at most P.")
    ] = None,
    release: Annotated[Path | None, _file("Pseudonymised check-ins to link to CHECKINS.")] = None,
    mapping: Annotated[Path | None, _file("The release's true pseudonym,user_id pairs.")] = None,
    links: Annotated[Path | None, _file("Write the guess for each pseudonym, as CSV.")] = None,
    per_user: Annotated[Path | None, _file("Write each user's risk, as CSV.")] = None,
    known_visits: Annotated[int, _number("For --per-user: the visits that are known.")] = 2,
    places: Annotated[Path | None, _file("For --per-user: places, for their names.")] = None,
    json: options.Json = False,
    report: options.Report = None,
    config: options.Config = None,
    *,
    layout: "Layout",
) -> None:
    """Measure how easily the users in a file of check-ins could be re-identified."""
    from placeguard.jobs.audit import audit
    from placeguard.privacy.report import SPLITS
    from placeguard.privacy.unicity import RESOLUTIONS, Resolution
    from placeguard.settings import load_settings
    from placeguard_services.cli.audit_summary import print_summary
    from placeguard_services.cli.progress import progress_bars

    if links and not release:
        raise PlaceguardError("--links writes the guesses about a release; give --release too")
    check_outputs([report, per_user, links], [checkins, friends, release, mapping, places, config])
    risk = {"runs": runs, "seed": seed, "targets": targets, "min_checkins": min_checkins}
    settings = load_settings(config, regions=region, risk=risk)
    with progress_bars() as progress:
        result = audit(
            checkins,
            friends=friends,
            regions=settings.regions,
            attacks=_listed(attacks),
            splits=[split] if split else SPLITS,
            leaked=_sizes(leaked),
            **settings.risk.model_dump(include=set(risk)),
            time_constant_hours=time_constant,
            resolutions=list(map(Resolution.parse, resolution or ())) or RESOLUTIONS,
            what_if=what_if,
            target_risk=target_risk,
            per_user=per_user is not None,
            known_visits=known_visits,
            places=places,
            release=release,
            mapping=mapping,
            layout=layout,
            progress=progress,
        )
    if report:
        report.write_text(result.to_html(), encoding="utf-8")
    for path, table in ((per_user, result.per_user), (links, result.links)):
        if path and table is not None:
            _write_table(path, table)
    if json:
        print(result.to_json())
    print_summary(result.report, notes_only=json)


def _listed(text: str) -> list[Any]:
    return text.replace(",", " ").split()


def _sizes(text: str) -> list[int]:
    try:
        return list(map(int, _listed(text)))
    except ValueError:
        raise PlaceguardError(f"--leaked takes numbers such as 1,5,10, not {text!r}") from None


def _write_table(path: Path, table: "pl.DataFrame") -> None:
    import polars as pl

    from placeguard.reports.spreadsheet import write_csv

    flat = table.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, flat.columns, flat.iter_rows())
