"""The environment variables that a user may set. Each is read where it is used; this is for listing them."""

from typing import NamedTuple


class Variable(NamedTuple):
    meaning: str
    # Whether the value may hold a secret.
    private: bool = False


VARIABLES = {
    "GARRISON_HOME": Variable("One folder for settings and state, in place of the platform's"),
    "GARRISON_LEDGER": Variable("Overrides `ledger.url`", private=True),
    "GARRISON_DEBUG": Variable("1 logs to garrison.log in the state folder"),
    "GARRISON_MODEL_DIR": Variable("A folder with the local classifier's model, in place of a download"),
    "TYPESAFE_API_KEY": Variable("The key for `classify --backend typesafe`", private=True),
    "TYPESAFE_BASE_URL": Variable("Another address for TypeSafe's service", private=True),
    "TYPESAFE_DEFAULT_MODEL": Variable("TypeSafe's model, where `--model` names none"),
    "NO_COLOR": Variable("Switches colour off"),
}
