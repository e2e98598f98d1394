"""Heavy sections, and references to files that are gone."""

import pytest

from garrison.diet.audit.report import audit
from tests.audit.planted import write
from tests.support.running import git

MIGRATIONS = """\
- Create a migration with `alembic revision --autogenerate`, then read what Alembic wrote.
- Every migration needs a downgrade that restores the schema exactly.
- Never edit a migration that has been merged; add another.
- Build an index on a large table concurrently, in a migration of its own.
- A new column starts as nullable. Backfill the table in batches, and only then make the column required.
- To drop a column, first deploy code that no longer reads it.
- Keep data fixes out of schema migrations.
- Set a lock timeout of five seconds before altering any table.
- Run `alembic heads` and make sure that there is exactly one.
- Try the migration on a copy of production, and note how long each table stays locked.
- Enum types in the schema can gain values but never lose them.
- Foreign keys are added as not valid, and validated in a later migration.
"""
MIXED = """\
- Say what you are unsure of, and do not paper over a gap with a guess that sounds right.
- Read the surrounding module first and copy its habits, even where yours differ from them.
- Small steps are easier to review than one sweeping rewrite that touches everything.
- A comment gives the reason for something, since the statement itself shows what happens.
- Delete whatever your change leaves unused, including helpers and their fixtures.
- Names are whole words, with units in them where a number could be misread.
- When two approaches seem equal, pick the duller one and move along.
- Report a failure plainly, with the command you ran and what it printed.
- Nothing secret belongs in a log, a prompt, a screenshot or a ticket.
- Ask before anything that cannot be undone, however obvious it looks at the moment.
- Leave unrelated mess alone, but mention it in your summary at the end.
"""


@pytest.mark.parametrize(
    ("text", "heavy"),
    [
        (f"# Shop\n\n## Conventions\n{MIXED}\n## Database migrations\n{MIGRATIONS}", [("Database migrations", 16)]),
        (f"# Shop\n\n## Workflow\n\n### Schema\n{MIGRATIONS}", [("Schema", 5)]),
        (f"Schema\n------\n\n### Adding\n{MIGRATIONS}\n### Removing\n{MIGRATIONS}", [("Schema", 1)]),
        (f"## Sundry wisdom\n{MIXED}", []),
        (f"## Schema\n{MIGRATIONS[:300]}", []),
        (f"# Shop\n{MIGRATIONS}", []),
        (f"```\n## Schema\n{MIGRATIONS}```\n", []),
    ],
)
def test_a_heavy_section_is_long_and_keeps_to_one_subject(text, heavy, repo):
    for name in ("CLAUDE.md", "GEMINI.md"):
        write(repo / name, text)
    found = [each for each in audit([], repo).heavy_sections if each.vendors == ("gemini",)]
    assert [(each.title, each.line) for each in found] == heavy
    assert all("migration" in each.topics for each in found)


@pytest.mark.parametrize(
    ("line", "dead"),
    [
        ("See [this](docs/gone.md#top) and [that](docs/kept%20too.md).", ["docs/gone.md"]),
        ("![Plan](<docs/no plan.png> 'Title') <img src='docs/none.svg'>", ["docs/no plan.png", "docs/none.svg"]),
        ("[ref]: docs/gone.md", ["docs/gone.md"]),
        ("See [`gone.md`](docs/gone.md).", ["docs/gone.md"]),
        ("Follow @docs/gone.md and @src/cart/total.py.", ["docs/gone.md"]),
        ("Totals are in `src/cart/sum.py:12`, `cart/total.py` and `total.py`.", ["src/cart/sum.py"]),
        ("Run `./scripts/deploy --now` or `python tools/seed.py`.", ["./scripts/deploy", "tools/seed.py"]),
        ("Read docs/gone.md, and look in `legacy/` and `cart/`.", ["docs/gone.md", "legacy/"]),
        ("Read `deleted.py` and `~/notes/gone.md`.", ["deleted.py", "~/notes/gone.md"]),
        ("[Site](https://example.com/a.md), [mail](mailto:a@b.md), [here](#top), [root](/src/cart).", []),
        ("Use `@types/node`, @types/node, @pytest.mark.slow, `Node.js`, `os.path`, `and/or`, `origin/main`.", []),
        ("Match `src/**/*.py`, `tests/<name>.py`, `path/to/a.py` and `github.com/a/b.go`.", []),
        ("The build is in `dist/app.js` and `dist/`.", []),
        ("Settings come from `config.toml`, and each vendor has a `vendors/NAME/`.", []),
        ("Create `docs/plan.md` first.", []),
        ("`[a](gone.md)` <!-- [b](gone.md) -->\n\n```\n[c](gone.md)\n```", []),
    ],
)
def test_a_reference_is_dead_if_it_claims_a_file_that_is_not_there(line, dead, repo):
    for name in ("src/cart/total.py", "docs/kept too.md", "src/deleted.py"):
        write(repo / name, "")
    write(repo / ".gitignore", "dist/\n")
    git(repo, "add", ".")
    (repo / "src/deleted.py").unlink()
    write(repo / "AGENTS.md", f"# Shop\n\n{line}\n")
    assert [(each.line, each.target) for each in audit([], repo).dead_references] == [(3, target) for target in dead]


def test_a_users_file_may_name_the_files_of_other_projects(home):
    write(home / ".codex/AGENTS.md", "Keep `docs/plan.md` current, and follow [these](style.md).")
    (folder := home / "no repository").mkdir()
    assert [each.target for each in audit([], folder).dead_references] == ["style.md"]
