"""Prices, and the context tax."""

from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from garrison.base.config import Settings
from garrison.usage.api import open_usage
from garrison.usage.prices import tariff_of
from garrison.vendors.accounting import Model
from tests.support.billing import START, ClaudeLog, CodexLog
from tests.usage.conftest import report

OWN = {"local-*": {"input": 10, "output": 100, "cache_read": 1}}
MOMENTS = [
    datetime(2025, 6, 1, 2, tzinfo=UTC),
    datetime(2026, 9, 1, 7, 15, tzinfo=UTC),
    START.replace(year=2027, hour=20),
]


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google", "deepseek", "mistral"])
def test_tariffs_agree_with_the_price_tables_own_arithmetic(provider):
    listed = next(each for each in providers if each.id == provider).models
    models = [info.id for info in listed if info.is_match(info.id)]
    assert len(models) > 3
    for name, at, read in ((name, at, read) for name in models for at in MOMENTS for read in (9000, 400_000)):
        used = Usage(input_tokens=read + 1500, cache_read_tokens=read, cache_write_tokens=500, output_tokens=70)
        wanted = calc_price(used, name, provider_id=provider, genai_request_timestamp=at)
        cost = tariff_of(Model(name, provider), {}).cost(int(at.timestamp()), 1000, 70, read, 500, 0, read + 1500)
        assert cost == pytest.approx(float(wanted.input_price + wanted.output_price)), (name, at, read)


def test_each_request_is_priced_in_its_own_tier_and_an_hours_cache_costs_more(ledger):
    log = ClaudeLog(ledger)
    for read in (150_000, 150_000, 300_000):
        log.call(0, 0, read, 0, model="claude-sonnet-4-5-20250929")
    log.call(0, 0, 0, 100_000, model="claude-sonnet-4-5", cache_creation={"ephemeral_1h_input_tokens": 40_000})

    assert report().total.cost_usd == pytest.approx(0.3 * 0.3 + 0.3 * 0.6 + 0.06 * 3.75 + 0.04 * 6)


def test_fast_mode_has_its_own_price_or_none(ledger):
    fast = next(m.id for m in providers[0].models if any(v.when == {"speed": "fast"} for v in m.price_variants or ()))
    log = ClaudeLog(ledger)
    for model, speed in ((fast, "standard"), (fast, "fast"), ("claude-3-haiku", "fast")):
        log.call(model=model, speed=speed)
    costs = {row.key: row.cost_usd for row in report(by="model").rows}

    assert costs[f"{fast}-fast"] > costs[fast]
    assert costs["claude-3-haiku-fast"] is None


def test_an_unknown_price_is_unknown_until_the_user_gives_one_even_after_the_transcript_is_gone(ledger):
    log = ClaudeLog(ledger)
    log.call(1_000_000, 0, 0, 0, model="claude-opus-4-5")
    log.call(1000, 100, 10_000, 500, model="local-7b")
    before = report()
    log.path.unlink()
    after = report(Settings(prices=OWN))

    assert (before.total.cost_usd, before.total.known_cost_usd, before.unpriced_models) == (None, 5, ("local-7b",))
    assert (after.total.cost_usd, after.unpriced_models) == (5.035, ())
    assert report().total.cost_usd is None


def test_the_tax_is_what_requests_carried_beyond_the_goal_with_the_cache_taken_first(ledger):
    log, settings = ClaudeLog(ledger), Settings(prices=OWN, handoff_goal_tokens=100_000)
    for fresh, read in ((0, 100_000), (0, 130_000), (140_000, 10_000), (0, 20_000)):
        log.call(fresh, 0, read, 0, model="local-7b")
    ClaudeLog(ledger, parent=log).call(0, 0, 101_000, 0, model="local-7b")
    with open_usage(settings) as usage:
        usage.scan()
        tax = usage.session(log.id[:8])

    assert [(turn.context_tokens, turn.tax_tokens, turn.tax_usd) for turn in tax.turns] == [
        *((100_000, 0, 0), (130_000, 30_000, 0.03), (150_000, 50_000, 0.41), (20_000, 0, 0))
    ]
    assert (tax.total.tax_tokens, tax.total.tax_usd, tax.subagents) == (81_000, 0.441, 1)
    assert report(Settings(prices=OWN)).total.tax_tokens == 0


def test_the_goal_follows_the_window_and_the_projects_own_setting(ledger, repo):
    small, proven_large, codex = ClaudeLog(ledger), ClaudeLog(ledger), CodexLog(ledger, records=False).turn()
    own = ClaudeLog(ledger, cwd=repo / "src")
    for log, read in ((small, 190_000), (proven_large, 260_000), (own, 60_000)):
        log.call(0, 0, read, 0)
    codex.call(0, 1, 240_000)
    report()
    (repo / "garrison.toml").write_text("context.handoff_goal_tokens = 50000\n")

    assert {row.key: row.tax_tokens for row in report(by="session").rows} == {
        small.id: 10_000,
        proven_large.id: 10_000,
        codex.id: 240_000 - 258_400 * 9 // 10,
        own.id: 10_000,
    }


def test_a_request_that_disproves_the_window_does_not_refund_earlier_tax(ledger):
    log = ClaudeLog(ledger)
    for read in (195_000, 201_000, 195_000):
        log.call(0, 0, read, 0)

    assert report().total.tax_tokens == 15_000


@pytest.mark.parametrize("name", ["claude-opus-4-10", "deepseek-r1:8b"])
def test_a_name_that_only_begins_like_a_listed_one_has_no_price(name):
    assert tariff_of(Model(name), {}) is None
