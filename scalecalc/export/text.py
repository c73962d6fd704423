"""An answer's parts as plain text."""

from collections.abc import Sequence

from scalecalc.answers.answer import Answer, Table


def tables(answer: Answer) -> list[Table]:
    rows = tuple(
        (figure.label, figure.value, "; ".join(filter(None, (figure.note, figure.difference))))
        for figure in answer.figures
    )
    figures = Table(("Figure", "Value", "Note"), rows, text_columns=3) if rows else None
    return [table for table in (figures, answer.table) if table]


def remarks(answer: Answer) -> list[str]:
    return [each.text for each in answer.remarks] + [idea.text for idea in answer.ideas]


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
