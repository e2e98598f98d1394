"""For each vendor, files that it loads and decoys that it does not. Each has a mark of its own in what would be sent.

The session starts in `HERE`, a folder of a repository. tests/live/test_audit.py holds these tables to the real CLIs.
"""

import json
import re

ROOT = "work/shop/"
HERE = ROOT + "cart/"
BELOW = HERE + "deep/"
PROSE = "Rule MARK holds here.\n"
# Its name is a mark too, since Codex sends no description.
ENTRY = "---\nname: MARK\ndescription: Does MARK.\n---\nOn demand only.\n"
NAMESAKE = "---\nname: twin\ndescription: Does MARK.\n---\nBody.\n"
MANUAL = "---\nname: MARK\ndescription: Does MARK.\ndisable-model-invocation: true\n---\nBody.\n"
STRAY_COLON = "---\nname: MARK\ndescription: Use when: MARK\n---\nBody.\n"
NO_FIELDS = "Just MARK.\n"
IMPORTS = "MARK, with @one.md and @../up.md and `@span.md` and @~/home.md too.\n\n```\n@fenced.md\n```\n"


def prose(*paths):
    return dict.fromkeys(paths, PROSE)


def entries(*paths):
    return dict.fromkeys(paths, ENTRY)


def skills(*folders):
    return entries(*(f"{folder}/skills/in{number}/SKILL.md" for number, folder in enumerate(folders)))


def decoy_skills(*folders):
    return entries(*(f"{folder}/skills/out{number}/SKILL.md" for number, folder in enumerate(folders)))


def chain(first, last):
    """Files that each import the next."""
    names = ["one", "two", "three", "four", "five", "six", "seven"]
    return {f"{HERE}{names[hop - 1]}.md": f"MARK, and @{names[hop]}.md\n" for hop in range(first, last + 1)}


PLUGIN = ".claude/plugins/cache/market/kit/1"
LOADED = {
    "claude": {
        ".claude/CLAUDE.md": "MARK, and @~/mine.md.\n",
        HERE + "CLAUDE.md": IMPORTS,
        **chain(1, 4),
        **prose("mine.md", ".claude/rules/a.md", "work/CLAUDE.md", ROOT + "CLAUDE.md", ROOT + ".claude/CLAUDE.md"),
        **prose(HERE + "CLAUDE.local.md", ROOT + ".claude/rules/nested/b.md"),
        ".claude/projects/ENCODED/memory/MEMORY.md": "MARK, and @topic.md\n",
        **skills(".claude", ROOT + ".claude", HERE + ".claude", PLUGIN),
        **entries(".claude/commands/go.md", ROOT + ".claude/agents/scout.md"),
        ".claude/output-styles/plain.md": "---\ndescription: A style.\n---\nMARK\n",
        ".claude/skills/twin/SKILL.md": NAMESAKE,
        ".claude/skills/colon/SKILL.md": STRAY_COLON,
        ".claude/skills/bare/SKILL.md": NO_FIELDS,
    },
    "codex": {
        **prose(".codex/AGENTS.md", ROOT + "AGENTS.override.md", HERE + "TEAM.md"),
        **skills(".codex", ".agents", ROOT + ".agents", ROOT + ".codex", HERE + ".agents"),
        ".codex/skills/group/nested/SKILL.md": ENTRY,
        ".codex/skills/manual/SKILL.md": MANUAL,
        ".codex/skills/colon/SKILL.md": STRAY_COLON,
        ".codex/agents/scout.toml": 'name = "scout"\ndescription = "Does MARK."\ndeveloper_instructions = "Look."\n',
    },
    "gemini": {
        HERE + "GEMINI.md": IMPORTS,
        **chain(1, 5),
        **prose(".gemini/GEMINI.md", ROOT + "GEMINI.md", ROOT + "up.md", ROOT + "TEAM.md"),
        **prose(".gemini/tmp/cart/memory/MEMORY.md", ".gemini/extensions/kit/KIT.md"),
        **skills(".gemini", ".agents", HERE + ".gemini", HERE + ".agents", ".gemini/extensions/kit"),
        ".gemini/agents/scout.md": ENTRY,
        HERE + ".agents/skills/twin/SKILL.md": NAMESAKE,
        ".gemini/skills/manual/SKILL.md": MANUAL,
        ".gemini/skills/colon/SKILL.md": STRAY_COLON,
    },
    "vibe": {
        **prose(".vibe/AGENTS.md", HERE + "AGENTS.md"),
        **skills(".vibe", ".agents", HERE + ".vibe", HERE + ".agents"),
        HERE + ".agents/skills/twin/SKILL.md": NAMESAKE,
    },
    "deepseek": {
        **prose(".dsh/AGENTS.md", ".agents/AGENTS.md", ROOT + "AGENTS.md", ROOT + "CLAUDE.md", HERE + "AGENTS.md"),
        **prose(ROOT + "AGENTS.local.md", HERE + "CLAUDE.local.md"),
        **skills(".dsh", ".agents", ROOT + ".dsh", ROOT + ".agents"),
        ".dsh/skills/lone.md": ENTRY,
        ROOT + ".agents/skills/twin/SKILL.md": NAMESAKE,
    },
    "opencode": {
        **prose(".claude/CLAUDE.md", ROOT + "AGENTS.md", HERE + "AGENTS.md", ROOT + "rules/a.md"),
        **skills(".config/opencode", ".claude", ".agents", ROOT + ".claude", ROOT + ".opencode", HERE + ".agents"),
        ".config/opencode/skills/group/nested/SKILL.md": ENTRY,
        ".config/opencode/skills/colon/SKILL.md": STRAY_COLON,
        ROOT + ".opencode/agents/scout.md": ENTRY,
    },
}
DECOYS = {
    "claude": {
        **chain(5, 6),
        **prose(
            HERE + "span.md", HERE + "fenced.md", ROOT + "up.md", "home.md", HERE + "AGENTS.md", HERE + "README.md"
        ),
        **prose(BELOW + "CLAUDE.md", ".claude/projects/ENCODED/memory/topic.md", ROOT + ".claude/rules/excluded.md"),
        HERE + ".claude/rules/some.md": '---\npaths: ["src/**"]\n---\nMARK\n',
        HERE + ".claude/CLAUDE.md": "<!-- MARK -->\n",
        **decoy_skills(HERE + ".agents", "work/.claude", BELOW + ".claude", ".claude/plugins/cache/market/off/1"),
        HERE + ".claude/skills/twin/SKILL.md": NAMESAKE,
        ".claude/skills/manual/SKILL.md": MANUAL,
        ".claude/skills/group/nested/SKILL.md": ENTRY,
        ".claude/skills/off/SKILL.md": ENTRY,
    },
    "codex": {
        **prose("work/AGENTS.md", ROOT + "AGENTS.md", ROOT + "TEAM.md", HERE + "CLAUDE.md", BELOW + "AGENTS.md"),
        **decoy_skills("work/.agents", BELOW + ".agents", HERE + ".claude"),
        **entries(".codex/skills/off/SKILL.md", ".codex/skills/.hidden/SKILL.md", ".codex/skills/shy/SKILL.md"),
        ".codex/skills/vague/SKILL.md": "---\nname: MARK\n---\nBody.\n",
    },
    "gemini": {
        **chain(6, 6),
        **prose(HERE + "span.md", HERE + "fenced.md", "home.md", "work/GEMINI.md", BELOW + "GEMINI.md"),
        **prose(HERE + "AGENTS.md", HERE + "CLAUDE.md", ".gemini/extensions/off/GEMINI.md"),
        **decoy_skills(ROOT + ".agents", ROOT + ".gemini", HERE + ".claude"),
        ".gemini/skills/twin/SKILL.md": NAMESAKE,
        ".gemini/skills/bare/SKILL.md": NO_FIELDS,
        ".gemini/skills/off/SKILL.md": "---\nname: unwanted\ndescription: Does MARK.\n---\nBody.\n",
        HERE + ".gemini/agents/unacknowledged.md": ENTRY,
    },
    "vibe": {
        **prose(ROOT + "AGENTS.md", HERE + "CLAUDE.md", BELOW + "AGENTS.md"),
        **decoy_skills(ROOT + ".agents", HERE + ".claude"),
        ".vibe/skills/twin/SKILL.md": NAMESAKE,
        ".vibe/skills/manual/SKILL.md": MANUAL,
        ".vibe/skills/colon/SKILL.md": STRAY_COLON,
        ".vibe/skills/off/SKILL.md": "---\nname: unwanted\ndescription: Does MARK.\n---\nBody.\n",
    },
    "deepseek": {
        **prose("work/AGENTS.md", BELOW + "AGENTS.md", HERE + "GEMINI.md"),
        **decoy_skills(HERE + ".agents", ROOT + ".claude"),
        ".dsh/skills/twin/SKILL.md": NAMESAKE,
        ".dsh/skills/manual/SKILL.md": MANUAL,
        ".dsh/skills/colon/SKILL.md": STRAY_COLON,
    },
    "opencode": {
        **prose("work/AGENTS.md", HERE + "CLAUDE.md", BELOW + "AGENTS.md", ROOT + "rules/b.txt"),
        **decoy_skills("work/.agents", BELOW + ".opencode", HERE + ".codex"),
        ".config/opencode/skills/bare/SKILL.md": NO_FIELDS,
        ROOT + ".opencode/agents/lead.md": "---\ndescription: Does MARK.\nmode: primary\n---\nBody.\n",
    },
}
# A mapping is laid over the JSON that is there, and a text goes before the TOML that is there.
SETTINGS = {
    "claude": {
        ".claude/settings.json": {
            "claudeMdExcludes": ["**/excluded.md"],
            "skillOverrides": {"off": "off"},
            "outputStyle": "plain",
            "enabledPlugins": {"kit@market": True, "off@market": False},
        },
        ".claude/plugins/installed_plugins.json": {
            "version": 2,
            "plugins": {
                f"{name}@market": [{"scope": "user", "installPath": f"HOME/.claude/plugins/cache/market/{name}/1"}]
                for name in ("kit", "off")
            },
        },
        ".claude/plugins/known_marketplaces.json": {
            "market": {
                "source": {"source": "directory", "path": "HOME/market"},
                "installLocation": "HOME/market",
                "lastUpdated": "2026-01-01T00:00:00Z",
            }
        },
        "market/.claude-plugin/marketplace.json": {
            "name": "market",
            "owner": {"name": "Test"},
            "plugins": [{"name": name, "source": {"source": "url", "url": "file:///none"}} for name in ("kit", "off")],
        },
        f"{PLUGIN}/.claude-plugin/plugin.json": {"name": "kit"},
    },
    "codex": {
        ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n'
        'skills.config = [{path = "HOME/.codex/skills/off/SKILL.md", enabled = false}]\n',
        ".codex/skills/shy/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    },
    "gemini": {
        ".gemini/settings.json": {"context": {"fileName": "TEAM.md"}, "skills": {"disabled": ["unwanted"]}},
        ".gemini/projects.json": {"projects": {f"HOME/{HERE[:-1]}": "cart"}},
        ".gemini/tmp/cart/.project_root": f"HOME/{HERE[:-1]}",
        ".gemini/extensions/kit/gemini-extension.json": {"name": "kit", "version": "1", "contextFileName": "KIT.md"},
        ".gemini/extensions/off/gemini-extension.json": {"name": "off", "version": "1"},
        ".gemini/extensions/extension-enablement.json": {"off": {"overrides": ["!HOME/work/*"]}},
    },
    "vibe": {".vibe/config.toml": 'disabled_skills = ["unw*"]\n'},
    "deepseek": {},
    "opencode": {ROOT + "opencode.json": {"instructions": ["rules/*.md"]}},
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def configure(home, settings):
    for name, given in settings.items():
        old = (home / name).read_text() if (home / name).exists() else ""
        new = given + old if isinstance(given, str) else json.dumps(json.loads(old or "{}") | given)
        write(home / name, new.replace("HOME", str(home)))


def plant(vendor, home):
    """The mark of each file by its path, and the paths of those that should load."""
    encoded = re.sub("[^A-Za-z0-9]", "-", str(home / ROOT))
    marks, loaded = {}, set()
    for number, (name, text) in enumerate((LOADED[vendor] | DECOYS[vendor]).items()):
        mark = f"mark{number:03}x"
        path = str(write(home / name.replace("ENCODED", encoded), text.replace("MARK", mark)))
        marks[path] = mark
        loaded |= {path} if name in LOADED[vendor] else set()
    configure(home, SETTINGS[vendor])
    return marks, loaded
