"""Two minutes in a colony where everything happens.

 0  a busy colony, with an old rot and a wait of minutes       48  a new rot, which breaks the streak
 3  a clean handoff; its writer exits at 9, leaving an orphan  58  a compaction
 8  a handoff is due                                           64  a connector is down, until 72
12  a fresh session picks up; a worktree is contested          74  a usage limit, until 88
30  the contest ends; the old rot at 32; the wait at 34        77  a clean handoff, picked up at 85
40  closeout, under a clear sky                                90  a turn finishes; fog at 96; snow at 112
"""

from datetime import datetime

from garrison.monitor.demo import props
from garrison.monitor.demo.script import Actor, Beat, Place, Script
from garrison.world.terms import ConnectorState, Need, Outcome, ToolKind

LENGTH_S = 120
# The most is to be seen at once.
BUSIEST_S = 20

MINUTE = 60
HOUR = 60 * MINUTE
READ, SHELL, TEST, PLAN = ToolKind.READ, ToolKind.SHELL, ToolKind.TEST, ToolKind.PLAN
WEB, DELEGATE, CONNECTOR = ToolKind.WEB, ToolKind.DELEGATE, ToolKind.CONNECTOR
UP, DOWN, DEGRADED, UNUSED = ConnectorState.UP, ConnectorState.DOWN, ConnectorState.DEGRADED, ConnectorState.UNUSED

HOME = "/home/dev"
SHOP = Place(f"{HOME}/shop", "main")
CHECKOUT = Place(f"{HOME}/shop-checkout", "feat/one-page", linked_to=SHOP.worktree)
SEARCH = Place(f"{HOME}/shop-search", "feat/facets", linked_to=SHOP.worktree)
BILLING = Place(f"{HOME}/billing-api", "fix/vat-rounding")
INFRA = Place(f"{HOME}/infra", "postgres-17")
HELPDESK = Place(f"{HOME}/helpdesk", "main")

CLAUDE = "claude", "claude-opus-5-6"
CODEX = "codex", "gpt-6.3-astra"
GEMINI = "gemini", "gemini-3-pro"
VIBE = "vibe", "devstral-2"
DEEPSEEK = "deepseek", "deepseek-v4"
OPENCODE = "opencode", "qwen3-coder"


def story(origin: datetime) -> list[Beat]:
    script = Script(origin)
    for second, place in ((-100 * MINUTE, BILLING), (-HOUR, SEARCH), (-43 * MINUTE, CHECKOUT)):
        props.earlier_handoff(script, second, place)
    cart, checkout = _contest(script), _subagents(script)
    search, billing = _relay(script), _rot(script)
    _old_rot(script)
    _waiting(script)
    _batch(script)

    props.connector(script, "github", [cart, checkout], {-41 * MINUTE: UP, 110: UNUSED})
    props.connector(
        script, "postgres", [checkout], {-41 * MINUTE: UP, 61: DEGRADED, 64: DOWN, 72: UP, 110: UNUSED}, CHECKOUT
    )
    props.connector(script, "sentry", [billing], {-96 * MINUTE: UP, 108: UNUSED})
    props.connector(script, "playwright", [search], {-58 * MINUTE: UP, 9: UNUSED}, SEARCH)
    props.process(script, "vite", search, -52 * MINUTE, 94, cpu_percent=4, megabytes=412, ports=(5173,), orphaned=10)
    props.process(script, "uvicorn", billing, -35 * MINUTE, 108, cpu_percent=2, megabytes=138, ports=(8000,))
    props.process(script, "tsc", checkout, -18 * MINUTE, 110, cpu_percent=31, megabytes=655)
    props.wave(script, "checkout-audit", CHECKOUT, -3 * MINUTE, (44, 56, 70), merged=78)
    # It asked for the merge in the turn that launched the wave.
    props.denial(script, checkout, "waves", -70)

    for vendor, _ in (CLAUDE, CODEX, GEMINI, DEEPSEEK, OPENCODE):
        props.sensor(script, vendor, HOME, LENGTH_S)
    props.sensor(script, VIBE[0], HOME, LENGTH_S, stuck=range(81, 100))
    return script.beats()


def _contest(script: Script) -> Actor:
    """A second session edits under the first one's lease, until the first is stopped."""
    coupons = Actor(script, "coupons", *CODEX, SHOP)
    coupons.starts(-22 * MINUTE, pane=1)
    coupons.grows({-22 * MINUTE: 14_200, 0: 83_600, 28: 91_300})
    coupons.works(-6 * MINUTE, -MINUTE, READ, "src/cart/coupons.ts", TEST, "src/cart/coupons.test.ts", every=40)
    coupons.works(-1, 30, "src/cart/totals.ts", TEST, READ)
    coupons.exits(30)

    cart = Actor(script, "cart", *CLAUDE, SHOP)
    cart.starts(-37 * MINUTE, pane=2)
    cart.grows({-37 * MINUTE: 21_900, 0: 131_400, 100: 166_800})
    cart.works(-2, 12, READ, PLAN, SHELL, READ)
    cart.works(12, 102, "src/cart/totals.ts", TEST, "src/cart/shipping.ts", READ, PLAN, SHELL, every=5)
    cart.stops(102)
    cart.exits(109)
    return cart


def _subagents(script: Script) -> Actor:
    """A session that delegates, and comes to no harm."""
    lead = Actor(script, "checkout", *CLAUDE, CHECKOUT)
    lead.starts(-41 * MINUTE, pane=3)
    lead.grows({-41 * MINUTE: 19_700, 0: 68_200, 88: 104_500})
    lead.works(-9 * MINUTE, -MINUTE, PLAN, "src/checkout/Page.tsx", "src/checkout/address.ts", TEST, every=50)
    lead.works(-1, 90, DELEGATE, SHELL, "src/checkout/Payment.tsx", TEST, "src/checkout/Page.tsx", CONNECTOR, every=6)
    lead.stops(90)
    lead.exits(110)
    for role, start, end, tokens, steps in (
        ("security-auditor", -3 * MINUTE, 70, 61_300, (READ, SHELL, READ)),
        ("code-reviewer", -2 * MINUTE, 56, 47_800, (READ, READ, PLAN)),
        ("Explore", -MINUTE, 44, 38_400, (READ, WEB)),
        ("general-purpose", 32, 84, 33_900, (READ, "src/checkout/Payment.test.tsx", TEST)),
    ):
        subagent = lead.delegates(start, role)
        subagent.grows({start: 9_400, end: tokens})
        subagent.works(start, end, *steps, every=5)
        subagent.stops(end)
    return lead


def _relay(script: Script) -> Actor:
    """A clean handoff, and a fresh session that picks it up and later meets a usage limit."""
    first = Actor(script, "facets", *OPENCODE, SEARCH)
    first.starts(-58 * MINUTE, pane=4)
    first.grows({-58 * MINUTE: 12_800, -20 * MINUTE: 118_000, 2: 186_500})
    first.works(-8 * MINUTE, 3, READ, "src/search/facets.ts", TEST, "src/search/Filters.tsx", TEST, every=50)
    first.hands_off(3)
    first.exits(9)

    fresh = Actor(script, "facets, picked up", *CODEX, SEARCH)
    fresh.starts(11, pane=4)
    fresh.picks_up(12)
    fresh.grows({12: 13_100, 72: 52_700})
    fresh.works(17, 74, PLAN, READ, "src/search/ranking.ts", TEST, "src/search/facets.ts", every=5)
    fresh.stops(74, Outcome.USAGE_LIMIT)
    fresh.is_prompted(88)
    fresh.grows({89: 53_900, 104: 61_200})
    fresh.works(88, 106, READ, "src/search/ranking.test.ts", TEST)
    fresh.exits(106)
    return first


def _rot(script: Script) -> Actor:
    """A session that does not hand off when it should, outgrows its closeout, rots and is compacted."""
    invoices = Actor(script, "invoices", *GEMINI, BILLING)
    invoices.starts(-96 * MINUTE, pane=5)
    invoices.grows({-96 * MINUTE: 16_300, -30 * MINUTE: 124_000, 4: 198_700, 8: 207_400, 36: 246_900})
    invoices.works(-7 * MINUTE, -MINUTE, "billing/tax/rates.py", TEST, "tests/test_vat.py", READ, every=45)
    invoices.works(-3, 37, READ, "billing/tax/vat.py", TEST, "billing/invoice.py", TEST, every=7)
    invoices.commits(37)
    invoices.grows({40: 256_200, 44: 271_800, 48: 288_400, 56: 297_100})
    invoices.works(40, 58, READ, TEST, "billing/invoice.py", every=5)
    invoices.compacts(58)
    invoices.grows({63: 34_600, 104: 58_900})
    invoices.works(60, 108, PLAN, READ, "billing/tax/vat.py", TEST, CONNECTOR)
    invoices.exits(108)
    return invoices


def _old_rot(script: Script) -> None:
    """A session that rotted before the streak began, so that the boulder and the streak can be seen together."""
    macros = Actor(script, "macros", *OPENCODE, HELPDESK)
    macros.starts(-4 * HOUR, pane=8)
    macros.grows({-4 * HOUR: 15_100, -2 * HOUR: 252_300, 0: 309_400, 28: 316_800})
    macros.works(-8 * MINUTE, -MINUTE, READ, "app/macros/render.rb", TEST, "app/macros/store.rb", every=50)
    macros.works(-2, 32, TEST, "app/macros/render.rb", READ, SHELL, every=9)
    macros.compacts(32)
    macros.grows({37: 28_700, 78: 46_200})
    macros.works(33, 80, PLAN, READ, "app/macros/store.rb", TEST, every=6)
    macros.exits(80)


def _waiting(script: Script) -> None:
    """A long wait for an approval, then the handoff that begins a new streak."""
    upgrade = Actor(script, "upgrade", *DEEPSEEK, INFRA)
    asked = -4 * MINUTE - 10
    upgrade.starts(-49 * MINUTE, pane=6)
    upgrade.grows({-49 * MINUTE: 11_500, asked: 141_900})
    upgrade.works(-9 * MINUTE, asked, PLAN, "db/main.tf", "db/variables.tf", SHELL, every=40)
    upgrade.waits(asked, 34, Need.APPROVAL)
    upgrade.grows({35: 144_300, 76: 171_600})
    upgrade.works(34, 77, SHELL, READ, "db/replica.tf", SHELL, PLAN, every=5)
    upgrade.hands_off(77)
    upgrade.exits(83)

    fresh = Actor(script, "upgrade, picked up", *OPENCODE, INFRA)
    fresh.starts(84, pane=6)
    fresh.picks_up(85)
    fresh.grows({85: 12_400, 110: 29_800})
    fresh.works(90, 112, PLAN, "runbooks/failover.md", SHELL)
    fresh.exits(112)


def _batch(script: Script) -> None:
    """A batch at work beside a session that has long been idle, and whose vendor gave no count of its context."""
    triage = Actor(script, "triage", *VIBE, HELPDESK)
    triage.starts(-33 * MINUTE, pane=7)
    triage.works(-20 * MINUTE, -14 * MINUTE, READ, "rubrics/tickets.toml", SHELL, every=60)
    triage.stops(-14 * MINUTE, Outcome.STOPPED)
    props.batch(script, "ticket-triage", HELPDESK, -50, 92, total=2400)
