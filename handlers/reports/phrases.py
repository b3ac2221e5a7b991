"""Holds the phrases that the terminal, the Markdown reports and the pages share."""

from collections.abc import Mapping

from msgspec import structs

from ..base.text import one_line, percent, shell_word
from ..base.times import local_time
from ..evals.results import EvalSummary
from ..feedback.evaluation import Evaluation
from ..feedback.registry import LOCAL, WORKSPACE
from ..messages import catalogue, t
from ..snapshot.health import HealthValue
from ..snapshot.snapshot import SkillState
from ..triggers.results import Mode, TriggerTotals
from ..usage.summary import UsageSummary, UseCount

SIGNS = {"promote": "✅", "refine": "⚠️", "continue": "🔄"}
HEALTH_SIGNS = {"missing": "❌", "broken": "❌", "attention": "⚠️", "unknown": "❔", "healthy": "✅"}


def has_next_step(state: SkillState) -> bool:
    """Returns whether the recommendation is worth showing beside the health."""
    recommendation = state.evaluation.recommendation
    if recommendation == "continue" and state.health.is_unwell:
        return False
    return recommendation != "ok" and not state.is_gone


def health_counts(counts: Mapping[HealthValue, int]) -> str:
    parts = [t("health.count", count=n, label=t(f"health.{v}")) for v, n in counts.items() if n]
    return t("health.counts", counts=", ".join(parts))


def score_text(evaluation: Evaluation) -> str:
    # With its decimal, so that 79.6 never reads as "80 (B)".
    points = evaluation.quality_score
    return "-" if points is None else f"{points:g}/100({evaluation.grade})"


def push_hint(evaluation: Evaluation) -> str | None:
    if evaluation.source_repo in (WORKSPACE, LOCAL, ""):
        return None
    name, repo = map(shell_word, (evaluation.name, evaluation.source_repo))
    return t("feedback.push_hint", name=name, repo=repo)


def advice_lines(evaluation: Evaluation) -> list[str]:
    lines = [
        t("feedback.advice", cause=each.cause, suggestion=each.suggestion)
        for each in evaluation.advice
    ]
    if evaluation.last_refinement:
        lines.append(t(f"feedback.effect_{evaluation.last_refinement}"))
    if evaluation.promotion_held:
        lines.append(str(evaluation.reason))
    if evaluation.lost_verdicts:
        lines.append(t("feedback.lost_note", count=evaluation.lost_verdicts))
    if evaluation.unknown_verdicts:
        words = one_line(", ".join(map(repr, evaluation.unknown_verdicts)), 100)
        lines.append(t("feedback.unknown_verdicts", words=words))
    if evaluation.recommendation == "refine":
        lines += filter(None, [push_hint(evaluation)])
    return lines


def verdict_word(verdict: str) -> str:
    """Translates a person's verdict. A registry may hold any other word, which stays as it is."""
    key = f"word_{verdict}"
    return t(f"report.{key}") if key in catalogue("report") else verdict


def result_word(result: str) -> str:
    """Translates PASS, FAIL or ERROR."""
    return t(f"report.word_{result}")


def source_name(source: str) -> str:
    return t(f"report.source_{source}") if source in (LOCAL, WORKSPACE) else source


def trigger_figures(summary: TriggerTotals) -> str:
    ratios = {key: percent(getattr(summary, key)) for key in ("accuracy", "precision", "recall")}
    figures = t(
        "triggers.figures", passed=summary.passed, count=summary.passed + summary.failed, **ratios
    )
    return figures + (t("triggers.errors", count=summary.errors) if summary.errors else "")


def trigger_method(mode: Mode) -> str:
    if mode == "judged":
        return t("triggers.judged")
    return t("triggers.estimate") if mode == "heuristic" else t("triggers.measured", agent=mode)


def trouble_text(summary: UsageSummary) -> str:
    troubles = structs.asdict(summary.trouble).items()
    return ", ".join(t(f"usage.{kind}", count=count) for kind, count in troubles if count)


def usage_line(usage: UseCount | None) -> str | None:
    """Describes the skill's uses, or returns None if there are none."""
    if not usage or (last := usage.summary.last_used) is None:
        return None
    line = t("usage.line", count=usage.summary.uses, uses=usage.label, last=local_time(last))
    trouble = trouble_text(usage.summary)
    return f"{line} ({trouble})" if trouble else line


def usage_figures(usage: UseCount) -> list[tuple[str, object]]:
    summary = usage.summary
    values: dict[str, object] = {"uses": usage.label}
    if summary.last_used is not None:
        values |= {
            "by_model": summary.by_model,
            "by_user": summary.by_user,
            "missed": summary.missed,
            "last_used": local_time(summary.last_used),
            "trouble": trouble_text(summary) or 0,
        }
    return [(t(f"usage.column_{key}"), value) for key, value in values.items()]


def headline(result: EvalSummary) -> str:
    arms = result.with_skill, result.without_skill
    if errors := sum(arm.errors for arm in arms):
        return t("evals.incomplete", count=errors, total=sum(arm.runs for arm in arms))
    if result.delta is None or result.interval is None:
        return t("evals.no_difference")
    low, high = (100 * bound for bound in result.interval)
    interval = t("evals.interval", low=low, high=high, count=result.paired_cases)
    effect = t(f"evals.{result.effect}")
    return t("evals.headline", effect=effect, points=100 * result.delta, interval=interval)
