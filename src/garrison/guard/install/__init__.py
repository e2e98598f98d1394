"""Put the guards into the agents' settings, and take them out again.

each vendor's needs (vendors/*/setup.py) + its files -> a plan of old and new bytes -> a diff -> all or nothing
"""

from garrison.guard.install.plans import Plan, install, plan_install, plan_uninstall, uninstall
from garrison.guard.install.scopes import is_found
from garrison.guard.install.surveys import Installed, State, Survey, survey

__all__ = [
    "Installed",
    "Plan",
    "State",
    "Survey",
    "install",
    "is_found",
    "plan_install",
    "plan_uninstall",
    "survey",
    "uninstall",
]
