import pytest

from garrison.base.config import Settings, with_repository
from garrison.base.errors import UserError
from garrison.monitor.settings import user_settings

TEXT = """\
# réglages
[context]
handoff_goal_tokens = 120_000
[homes]
codex = ["~/work/.codex"]
[alerts]
muted = ["TurnFinished"]
[server]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(config, encoding, newline):
    config.write_text(TEXT, encoding, newline=newline)
    assert user_settings() == Settings(120_000, homes={"codex": ["~/work/.codex"]}, muted_alerts=["TurnFinished"])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[context]\nhandoff_goal = 1000", "context.handoff_goal is not a setting of this file. Did you mean context."),
        ("[colours]", "colours is not a setting"),
        ("context = 5", "context is not a setting"),
        ('context.handoff_goal_tokens = "250k"', "context.handoff_goal_tokens cannot be '250k'"),
        ("context.handoff_goal_tokens = 0", "cannot be 0"),
        ("server.port = true", "server.port cannot be True"),
        ("[server.port]", "server.port cannot be {}"),
        ('homes.cursor = ["/a"]', "homes.cursor is not a setting"),
        ('homes.claude = "/a"', "Make it a list"),
        ('homes.claude = ["relative"]', "absolute folders"),
        ('alerts.muted = ["Finished"]', "TurnFinished"),
        ('[outfits]\n"db-*" = "wizard"', "outfits.db-* cannot be 'wizard'. Make it one of inquisitor, engineer, scout"),
        ('outfits.Explore = ["scout"]', "cannot be ['scout']"),
        ('outfits = "scout"', "outfits is not a setting"),
        ("\n[context", "is not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_file(config, text, named):
    config.write_text(text)
    with pytest.raises(UserError) as caught:
        user_settings()
    assert str(config) in caught.value.message
    assert named in str(caught.value)


def test_without_garrison_home_the_platforms_folder_is_used(home, monkeypatch):
    monkeypatch.delenv("GARRISON_HOME")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "settings"))
    (home / "settings/garrison").mkdir(parents=True)
    (home / "settings/garrison/config.toml").write_text("server.port = 9\n")
    assert user_settings().port == 9


def test_outfits_keep_the_order_of_the_file_and_may_hold_dots(config):
    config.write_text('[outfits]\n"z-*" = "engineer"\n"qa.*" = "inquisitor"\n"*" = "scout"\n')
    assert list(user_settings().outfits.items()) == [("z-*", "engineer"), ("qa.*", "inquisitor"), ("*", "scout")]


def test_a_repositorys_key_of_endless_parts_is_refused_before_it_is_parsed(repo):
    (repo / "garrison.toml").write_text("a." * 5_000 + "b = 1")
    with pytest.raises(UserError, match="a key has over 100 parts"):
        with_repository(Settings(), repo)
