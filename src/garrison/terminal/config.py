"""What `garrison config` prints."""

import json

from garrison.monitor.provenance import Configuration, Setting, Source

# A longer value pushes only its own source aside.
_VALUE_WIDTH = 24


def render(found: Configuration) -> str:
    name_width = max(len(setting.name) for setting in found.settings)

    def line(name: str, value: str, source: str) -> str:
        return f"{name:{name_width}}  {value:{_VALUE_WIDTH}}  {source}"

    return "\n".join(
        [
            f"User file:        {found.user_file}",
            f"Repository file:  {found.repository_file}",
            f"State:            {found.state_folder}",
            "",
            line("Setting", "Value", "Source"),
            *(line(setting.name, _value(setting), _source(setting, found)) for setting in found.settings),
            "",
            line("Variable", "Value", "Source"),
            *(line(variable.name, _value(variable), variable.source) for variable in found.variables),
        ]
    )


def _value(setting: Setting) -> str:
    if setting.value is None:
        return "(hidden)" if setting.hidden else "(unset)"
    return json.dumps(setting.value, ensure_ascii=False)


def _source(setting: Setting, found: Configuration) -> str:
    words = f"{setting.source} file" if setting.source in (Source.USER, Source.REPOSITORY) else setting.source
    return words if setting.origin in (None, found.user_file, found.repository_file) else f"{words}: {setting.origin}"
