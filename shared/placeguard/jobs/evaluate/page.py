"""An evaluation as an HTML report."""

from collections import Counter
from pathlib import Path

from markupsafe import Markup

from placeguard.jobs.evaluate.result import Evaluation, Study, Subset
from placeguard.reports.charts import Axis, Bar, bar_chart
from placeguard.reports.page import percent, render_page

_FEATURES_CHARTED = 20


def render(result: Evaluation) -> str:
    return render_page(
        Path(__file__).with_name("report.html"),
        "Tip classifier evaluation",
        result=result,
        charts=_charts(result.study, result.baseline) if result.study else {},
        stages=[
            Counter(
                ", ".join(f"{name} {value:g}" for name, value in each.items()) for each in stage
            )
            for stage in zip(*result.tuned, strict=False)
        ],
    )


def _charts(study: Study, baseline: float) -> dict[str, Markup]:
    top = study.importance[:_FEATURES_CHARTED]
    accuracy = Axis("Accuracy", lambda share: percent(share, 0), ticks=(0, 0.25, 0.5, 0.75, 1))

    def subsets(title: str, scored: list[Subset]) -> Markup:
        bars = [
            Bar(study.everything.name, study.everything.accuracy, group="for comparison"),
            *(Bar(subset.name, subset.accuracy, group="subset") for subset in scored),
            Bar("commonest label", baseline, group="for comparison"),
        ]
        return bar_chart(title, bars, accuracy)

    return {
        "importance": bar_chart(
            f"The {len(top)} features that matter most",
            [Bar(each.feature, each.loss, each.low, each.high, each.group) for each in top],
            Axis("Macro-F1 lost when shuffled", "{:.3f}".format),
        ),
        "by_rank": subsets("Ten features at a time, by rank", study.by_rank),
        "by_group": subsets("One group at a time", study.by_group),
    }
