"""What stops Gemini CLI from running hooks, or ours, which it knows by name."""

from garrison.vendors.setting import Document, Syntax, Target
from garrison.vendors.switching import Switch


def switches(target: Target) -> list[Switch]:
    folders = dict.fromkeys((target.settings(".gemini"), target.folder))
    documents = [Document(folder / "settings.json", Syntax.JSON_WITH_COMMENTS) for folder in folders]
    return [
        Switch(documents, ("hooksConfig", "enabled"), lambda value: value is False),
        # The lists of all scopes are joined.
        *(Switch([document], ("hooksConfig", "disabled"), _names_ours) for document in documents),
    ]


def _names_ours(names: object) -> bool:
    return isinstance(names, list) and "garrison" in names
