"""The kinds of thing that can be typed or chosen.

A setting knows how to show itself in a field, how to take what is typed, and how to write itself
so that the command line gives the same scenario again.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models.hardware import Range
from scalecalc.scenario import assumptions, edits, phrases
from scalecalc.scenario.change import Change, ImpossibleError, Offer, instead, revise
from scalecalc.scenario.givens import BEST_SPLIT, OPTIMAL, Field, Given
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt, money
from scalecalc.units import quantities as q
from scalecalc.units.expression import check_length, normalize

Typed: TypeAlias = str | float
Getter: TypeAlias = Callable[[Scenario], Any]
Putter: TypeAlias = Callable[[Scenario, Any], Change]

AUTO = "auto"
NODE_LIKE = 4  # a price this many times the present one is more likely that of a node
MILLIONS_LIKE = 1000  # a bare cost below this is more likely in millions
_LIST = re.compile(r"\d ?[A-Za-z]*(?:, |; ?| or )\D?\d|\d[A-Za-z](?:,| and )\D?\d")


class Option(Struct, frozen=True, eq=False):
    """Whatever `scalecalc plan` takes."""

    key: str  # the API's keyword, and with dashes the command line's option
    label: str
    help: str  # in plain words


class Selection(Option, frozen=True):
    """One of a few words."""

    labels: Mapping[str, str]
    get: Callable[[Scenario], str]
    put: Callable[..., Change]

    def enter(self, scenario: Scenario, text: Typed) -> Change:
        if (word := str(text).strip().lower()) not in self.labels:
            raise InputError(f"This is {' or '.join(self.labels)}.")
        return self.put(scenario, word)

    def written(self, scenario: Scenario) -> str:
        return self.get(scenario)


class Setting(Option, frozen=True):
    """A number."""

    kind: q.Kind
    get: Callable[[Scenario], float | None]
    put: Callable[..., Change]  # (scenario, value)
    blank: str = ""  # what an empty field means, if it may be left empty
    is_stated: Callable[[Scenario], object] = lambda _: True  # or else it is shown, but follows

    def placeholder(self, scenario: Scenario) -> str:
        return self.blank or f"e.g. {re.split(', | or ', self.kind_in(scenario).example)[0]}"

    def kind_in(self, scenario: Scenario) -> q.Kind:
        return self.kind

    def shown(self, scenario: Scenario) -> float | None:
        """The value in the unit that it is typed in."""
        return self.get(scenario)

    def text(self, scenario: Scenario) -> str:
        if (value := self.shown(scenario)) is None:
            return ""
        if self.blank == AUTO and not self.is_stated(scenario):
            rough = fmt.rounded(value, 2) if self.kind.share else value
            return f"{AUTO} · {self.kind.format(rough)}"
        return self.kind_in(scenario).format(value)

    def stepped(self, scenario: Scenario, direction: int) -> str | None:
        """The text of the next round value above (1) or below (-1)."""
        kind, value = self.kind_in(scenario), self.shown(scenario)
        return None if value is None else kind.format(kind.step(value, direction))

    def enter(self, scenario: Scenario, text: Typed) -> Change:
        """Take what was typed, or refuse it with what it is likely to mean."""
        if isinstance(text, str):
            check_length(text)
        if self.is_blank(text):
            return self.put(scenario, None)
        try:
            return self.take(scenario, text)
        except q.SuggestionError as error:
            label = "Use {}" if error.meanings[1:] else "Yes"  # the message asks about a lone one
            offers = (
                instead(scenario, label.format(each), self.enter, each) for each in error.meanings
            )
            raise ImpossibleError(str(error), offers) from None

    def take(self, scenario: Scenario, text: Typed) -> Change:
        return self.put(scenario, self.kind.parse(text, self.get(scenario)))

    def written(self, scenario: Scenario) -> str | None:
        """The text that sets it as the scenario has it, or None where it has nothing to say."""
        value = self.shown(scenario) if self.is_stated(scenario) else None
        if value is None:
            return "none" if self.blank else None
        return exactly(self.kind_in(scenario), value)

    def is_blank(self, text: Typed) -> bool:
        if not (self.blank and isinstance(text, str)):
            return False
        word = text.partition("·")[0].strip().lower()
        return word == "none" or (self.blank.startswith(word) and not word[:1].isdigit())


class RangeSetting(Setting, frozen=True):
    """A setting that may also take a range, such as `30 to 45%`. `put` then gets its ends too."""

    ends: Callable[[Scenario], Range | None] | None = None

    def text(self, scenario: Scenario) -> str:
        ends = self.shown_ends(scenario)
        return self.kind_in(scenario).format_range(*ends) if ends else super().text(scenario)

    def shown_ends(self, scenario: Scenario) -> Range | None:
        return self.ends(scenario) if self.ends else None

    def take(self, scenario: Scenario, text: Typed) -> Change:
        ends = self.kind.parse_range(text) if self.ends else None
        return self.put_range(scenario, ends) if ends else super().take(scenario, text)

    def put_range(self, scenario: Scenario, ends: Range, **more: str) -> Change:
        present, (low, high) = self.get(scenario), ends
        is_within = present and self.is_stated(scenario) and low <= present <= high
        value = present if is_within else fmt.rounded((low + high) / 2, 14)
        if low == high:
            return self.put(scenario, value, **more)
        change = self.put(scenario, value, ends, **more)
        return change.noting(f"The run is solved at {Setting.text(self, change.scenario)}.")


class MoneySetting(RangeSetting, frozen=True):
    """An amount that is kept in dollars. The first one typed with a sign chooses the currency.

    `put` also gets the code of the `currency` that the amount was typed in.
    """

    def kind_in(self, scenario: Scenario) -> q.Kind:
        return money.in_currency(self.kind, scenario.currency)

    def shown(self, scenario: Scenario) -> float | None:
        dollars = self.get(scenario)
        return dollars and dollars * scenario.currency.per_dollar

    def shown_ends(self, scenario: Scenario) -> Range | None:
        ends, rate = super().shown_ends(scenario), scenario.currency.per_dollar
        return ends and (ends[0] * rate, ends[1] * rate)

    def take(self, scenario: Scenario, text: Typed) -> Change:
        amount = Amount.read(scenario, text, per_gpu=self.kind is q.PRICE)
        code, present = amount.currency.code, self.get(scenario)
        if self.ends and (ends := amount.dollar_range(self.kind)):
            return amount.noted(self.put_range(amount.scenario, ends, currency=code))
        dollars = amount.dollars(self.kind, present)
        change = amount.noted(self.put(amount.scenario, dollars, currency=code))
        if amount.gpus > 1:
            whole, each = (
                amount.currency.format(dollars * amount.gpus),
                amount.currency.format(dollars),
            )
            return change.noting(f"{whole} for {fmt.counted(amount.gpus, 'GPU')} is {each} each.")
        is_plain = not q.is_relative(text)
        if self.kind is q.PRICE and is_plain and present and dollars > NODE_LIKE * present:
            per_node = f"{str(text).strip()} a node"
            offer = instead(scenario, f"Did you mean {per_node}?", self.enter, per_node)
            return change.noting("That is a lot for one GPU.", offer)
        return change


class Amount(Struct, frozen=True):
    """Money as it was typed, beside the scenario whose currency it may have chosen."""

    scenario: Scenario
    currency: money.Currency
    figure: Typed
    gpus: float

    @classmethod
    def read(cls, scenario: Scenario, text: Typed, per_gpu: bool = False) -> "Amount":
        if not isinstance(text, str):
            return cls(scenario, scenario.currency, text, 1.0)
        named, figure = money.split_currency(text, scenario.currency)
        figure, gpus = money.split_gpus(figure) if per_gpu else (figure, 1.0)
        if named and not scenario.chosen_currency:
            scenario = replace(scenario, chosen_currency=named)
        return cls(scenario, named or scenario.currency, figure, gpus)

    def dollars(self, kind: q.Kind, present: float | None = None) -> float:
        scale = self.currency.per_dollar * self.gpus
        typed = money.in_currency(kind, self.currency, self.gpus)
        return typed.parse(self.figure, present and present * scale) / scale

    def dollar_range(self, kind: q.Kind) -> Range | None:
        scale = self.currency.per_dollar * self.gpus
        ends = money.in_currency(kind, self.currency, self.gpus).parse_range(self.figure)
        return ends and (ends[0] / scale, ends[1] / scale)

    def noted(self, change: Change) -> Change:
        ours = self.scenario.currency
        if self.currency.code == ours.code:
            return change
        rate = fmt.money(ours.per_dollar / self.currency.per_dollar, ours.sign)
        switch = Offer(
            f"Show money in {self.currency.code}",
            lambda now: assumptions.set_currency(now, self.currency),
        )
        return change.noting(f"Converted at {rate} to the {self.currency.code}.", switch)


class RunSetting(Setting, frozen=True):
    """One of the nine fields of which three are given."""

    field: Field = Field.PARAMS

    def placeholder(self, scenario: Scenario) -> str:
        return phrases.NO_PRICE  # only a cost can be empty

    def kind_in(self, scenario: Scenario) -> q.Kind:
        is_money = self.field is Field.DOLLARS
        return money.in_currency(self.kind, scenario.currency) if is_money else self.kind

    def shown(self, scenario: Scenario) -> float | None:
        value = self.get(scenario)
        is_money = self.field is Field.DOLLARS
        return value * scenario.currency.per_dollar if value and is_money else value

    def text(self, scenario: Scenario) -> str:
        if self.field is Field.RATIO and scenario.is_optimal:
            return OPTIMAL
        if self.field is Field.PARAMS:
            return phrases.size(scenario)
        value = self.get(scenario)
        return phrases.amount(scenario, self.field, value) if value else ""

    def stepped(self, scenario: Scenario, direction: int) -> str | None:
        if self.field is Field.PARAMS and scenario.total_over_active:
            return phrases.size(scenario, self.kind.step(scenario.params, direction))
        return super().stepped(scenario, direction)

    def written(self, scenario: Scenario) -> str | None:
        is_optimal = self.field is Field.RATIO and scenario.is_optimal
        return OPTIMAL if is_optimal else super().written(scenario)

    def read(self, scenario: Scenario, text: Typed) -> tuple[Given, dict[str, Any]]:
        """The given, and the changes that go with it: a mixture's total, or a currency."""
        present, changes = self.get(scenario), dict[str, Any]()
        if self.field is Field.DOLLARS:
            amount = Amount.read(scenario, text)
            given = Given(self.field, amount.dollars(self.kind, present))
            changes["chosen_currency"] = amount.scenario.chosen_currency
            return replace(given, currency=amount.currency.code), changes
        if self.field is Field.RATIO and isinstance(text, str):
            word = normalize(text)
            if word in ("best", "optimum") or (word and OPTIMAL.startswith(word)):
                return BEST_SPLIT, changes
            text = text.replace(":", "/")  # 20:1
        if self.field is Field.PARAMS and not q.is_relative(text):
            text, total = q.split_experts(text) if isinstance(text, str) else (text, None)
            active = self.kind.parse(text)
            changes["total_over_active"] = total and edits.sparsity_of(total, active)
            return Given(self.field, active), changes
        return Given(self.field, self.kind.parse(text, present)), changes

    def take(self, scenario: Scenario, text: Typed) -> Change:
        if isinstance(text, str) and _LIST.search(text):
            raise InputError(
                "This takes one value. To try several, use the grid on the Compare tab, or "
                "“scalecalc grid”."
            )
        given, changes = self.read(scenario, text)
        if self.field is not Field.DOLLARS:
            return edits.enter(scenario, given, **changes)
        amount = Amount.read(scenario, text)
        change = amount.noted(edits.enter(scenario, given, **changes))
        if meant := likely_millions(scenario, text):
            return change.noting("", instead(scenario, f"Did you mean {meant}?", self.enter, meant))
        return change


def likely_millions(scenario: Scenario, cost: Typed) -> str:
    """What a small bare cost is likely to mean, if it is one."""
    amount = Amount.read(scenario, cost)
    if not (isinstance(amount.figure, str) and re.fullmatch(r"[\d.,]+", amount.figure)):
        return ""
    typed = amount.dollars(q.DOLLARS) * amount.currency.per_dollar
    return fmt.money(typed * 1e6, amount.currency.sign) if 1 <= typed < MILLIONS_LIKE else ""


def at(path: str) -> tuple[Getter, Putter]:
    """The getter and the edit for an attribute such as `serving.months`."""
    first, *rest = path.split(".")

    def get(owner: Any) -> Any:
        for name in (first, *rest):
            owner = getattr(owner, name, None)
        return owner

    def replaced(owner: Any, names: list[str], value: Any) -> Any:
        if not names:
            return value
        return replace(owner, **{names[0]: replaced(getattr(owner, names[0]), names[1:], value)})

    return get, lambda s, value: revise(s, **{first: replaced(getattr(s, first), rest, value)})


def exactly(kind: q.Kind, value: float) -> str:
    """As a field shows it if that loses nothing, and with no sign that a shell would act on."""
    if kind.share:
        return "100" if value == 1 else f"{value:.15g}"
    digits = f"{value:.15g}".replace("+", "")
    for text in (re.sub(r"^\D+|[, +]", "", kind.format(value)), digits):
        with suppress(InputError):
            if kind.parse(text) == fmt.rounded(value, 15):
                return text
    return f"{digits}0" if re.fullmatch(r"\d+\.\d{3}", digits) else digits  # not 12.345
