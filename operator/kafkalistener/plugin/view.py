"""How a status and a reset look in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from kafkalistener.api.status import Condition, Reset
from kafkalistener.api.values import duration
from kafkalistener.health.causes import EXPECTED
from kafkalistener.health.conditions import ConditionType
from kafkalistener.plugin.diagnosis import Finding
from kafkalistener.plugin.kubectl import Seen

_RECENT = 4
_GOOD_WHEN_TRUE = (ConditionType.READY, ConditionType.CONSUMING, ConditionType.GROUP_STABLE)
_FIGURES = {"LAG", "DELAY", "OFFSET", "TOOK", "FROM", "TO"}


def _text(value: object, style: str = "") -> Text:
    """Any client of the broker can choose its name, so nothing is read as markup or as a terminal's code."""
    return Text("".join(each if each.isprintable() else " " for each in str(value)), style)


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> RenderableType:
    columns = (
        Column(each, justify="right" if each in _FIGURES else "left", overflow="fold") for each in headers
    )
    table = Table(*columns, box=None, header_style="bold", pad_edge=False)
    for row in rows:
        table.add_row(*(each if isinstance(each, Text) else _text(each) for each in row))
    return Group("", table)


class _Command(Text):
    """The terminal wraps it, so that it can be copied as one line."""


def show(console: Console, parts: Iterable[RenderableType]) -> None:
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, _Command))


def status_view(seen: Seen, findings: list[Finding], now: float) -> Iterator[RenderableType]:
    status = seen.status

    def ago(time: datetime) -> str:
        return f"{duration(max(now - time.timestamp(), 0))} ago"

    title = _text(f"{seen.listener.namespace}/{seen.listener.name}", "bold")
    yield title + _text(
        f"  reads {seen.listener.subscription} as {seen.listener.settings.group_id}", "not bold"
    )
    yield Text("  ").join(filter(None, map(_badge, status.conditions or ())))
    yield from _figures(seen, now)
    for finding in findings:
        yield ""
        yield _text(finding.reason, "bold red" if finding.fault else "bold green")
        yield Padding(_text(finding.message), (0, 0, 0, 2), expand=False)
        for step in finding.steps:
            yield _text(f"  {step.purpose}:", "dim")
            yield _Command(_text(f"    {step.command}").plain, "cyan")
    if status.worst_partitions:
        yield _table(
            ("PARTITION", "OWNER", "OFFSET", "LAG", "DELAY", "ERROR"),
            (
                (
                    *(f"{each.topic}-{each.partition}", each.owner or "-", each.offset, f"{each.lag:,}"),
                    *(each.delay, _text(each.error or "", "red")),
                )
                for each in status.worst_partitions
            ),
        )
    if status.scale_steps:
        yield _table(
            ("SCALED", "PODS", "WHY"),
            (
                (ago(each.time), f"{each.from_replicas}→{each.to_replicas}", each.reason)
                for each in status.scale_steps[-_RECENT:]
            ),
        )
    if status.rebalances:
        yield _table(
            ("REBALANCED", "TOOK", "MEMBERS", "CAUSE"),
            (
                (
                    *(ago(each.time), each.duration, f"{each.members} (+{each.joined} -{each.left})"),
                    _text(
                        ": ".join(filter(None, (each.cause, each.detail))),
                        "" if each.cause in EXPECTED else "yellow",
                    ),
                )
                for each in status.rebalances[-_RECENT:]
            ),
        )


def _badge(condition: Condition) -> Text | None:
    if condition.type not in _GOOD_WHEN_TRUE:
        return _text(f"! {condition.type}", "yellow") if condition.status == "True" else None
    mark, colour = {"True": ("✓", "green"), "False": ("✗", "red"), "Unknown": ("?", "yellow")}[
        condition.status
    ]
    return _text(f"{mark} {condition.type}", colour)


def _figures(seen: Seen, now: float) -> Iterator[RenderableType]:
    status, rows = seen.status, []
    if status.replicas is not None:
        cap = f", cap {status.cap}" if status.cap else ""
        advice = f"; it would run {status.recommendation.replicas}" if status.recommendation else ""
        rows.append(("Pods", f"{status.ready_replicas} of {status.replicas} ready{cap}{advice}"))
    if status.lag is None:
        rows.append(("Backlog", "unknown, since Kafka has not been read"))
    else:
        rows.append(
            ("Group", f"{status.group_state}; members {status.members}, partitions {status.partitions}")
        )
        drain = f", gone in {status.time_to_drain}" if status.time_to_drain else ""
        target = duration(seen.listener.target_delay)
        rows.append(("Backlog", f"lag {status.lag:,}, delay {status.delay} (target {target}){drain}"))
    if status.retention_deadline:
        left = duration(max(status.retention_deadline.timestamp() - now, 0))
        rows.append(("Retention", f"{left} until unread records may be deleted"))
    grid = Table.grid(padding=(0, 2))
    for name, value in rows:
        grid.add_row(_text(name, "bold"), _text(value))
    yield Group("", grid)


def reset_view(reset: Reset) -> Iterator[RenderableType]:
    moves, done = reset.moves or [], reset.phase == "Done"
    yield _text(f"{'Moved' if done else 'Would move'} {reset.target}", "bold")
    yield _table(
        ("PARTITION", "FROM", "TO"),
        (
            (
                f"{each.topic}-{each.partition}",
                "-" if each.from_offset is None else each.from_offset,
                each.to_offset,
            )
            for each in moves
        ),
    )
    if more := (reset.partitions or 0) - len(moves):
        yield _text(f"and {more:,} more partitions")
    yield ""
    yield _text(f"Records skipped for good: {reset.skipped:,}", "yellow" if reset.skipped else "")
    yield _text(f"Records read again: {reset.repeated:,}")
    if done:
        yield _text("The listener goes on from there. An event holds the old offsets.")
    else:
        yield _text(
            "Nothing was changed. Add --execute to stop the pods, move the offsets and resume.", "bold"
        )
