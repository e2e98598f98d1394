import platformdirs
import pytest

from garrison.base.paths import config_file, state_dir


@pytest.mark.parametrize("given", [None, "", "  ", "relative", "/srv/xdg", "/srv/xdg/", " /srv/xdg "])
def test_the_folders_are_those_of_platformdirs(monkeypatch, given):
    monkeypatch.delenv("GARRISON_HOME")
    for variable in ("XDG_STATE_HOME", "XDG_CONFIG_HOME") if given is not None else ():
        monkeypatch.setenv(variable, given)
    assert state_dir() == platformdirs.user_state_path("garrison")
    assert config_file() == platformdirs.user_config_path("garrison") / "config.toml"


@pytest.mark.parametrize("given", ["own", "~/own"])
def test_garrisons_own_home_is_made_absolute(monkeypatch, home, given):
    monkeypatch.setenv("GARRISON_HOME", given)
    assert (state_dir(), config_file()) == (home / "own", home / "own/config.toml")
