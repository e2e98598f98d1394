"""All that other programs may depend on, as a line for each fact. Run as a module, it pins the new ones."""

import inspect
import os
import tempfile
from enum import Enum
from importlib import import_module
from pathlib import Path
from unittest import mock

import click
from starlette.routing import Route

from garrison.base.config_keys import RELEASE_KEYS
from garrison.base.variables import VARIABLES
from garrison.cli.help import walk
from garrison.cli.main import garrison
from garrison.mcp.server import TOOLS
from garrison.mcp.tool import schema
from garrison.monitor.provenance import USER_KEYS
from garrison.server.app import create_app
from tests.interface.tour import json_fields

PINNED = Path(__file__).with_name("pinned.txt")
PACKAGES = ("classify", "handoff", "handoff.api", "handoff.baton", "handoff.signals", "tickets", "worktrees")
# `garrison.handoff` offers the names of `garrison.handoff.api`, so their details are pinned once.
NAMES_ONLY = ("handoff",)


def pinned():
    return set(PINNED.read_text().splitlines())


def survey(home):
    return {*commands(), *routes(), *tools(), *settings(), *python_api(), *json_fields(home)}


def commands():
    for words, command in walk(garrison, ("command garrison",)):
        yield (name := " ".join(words))
        arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
        for parameter in command.params:
            spellings = [f"argument {arguments.index(parameter) + 1}"] if parameter in arguments else parameter.opts
            for spelling in spellings:
                yield f"{name}: {spelling}"
                yield from (f"{name}: {spelling} = {choice}" for choice in getattr(parameter.type, "choices", ()))


def routes():
    app = create_app(mock.Mock(), mock.Mock(), "token", mock.Mock())._app
    for route in (route for route in app.routes if isinstance(route, Route)):
        yield from (f"route {method} {route.path_format}" for method in route.methods - {"HEAD"})


def tools():
    for name, tool in TOOLS.items():
        yield f"tool {name}"
        yield from (f"tool {name}: {argument}" for argument in schema(tool).get("properties", ()))


def settings():
    return (f"setting {name}" for name in (*USER_KEYS, *RELEASE_KEYS, *VARIABLES))


def python_api():
    for package in PACKAGES:
        module = import_module(f"garrison.{package}")
        for name in module.__all__:
            path = f"python {module.__name__}.{name}"
            yield from [path] if package in NAMES_ONLY else _described(path, getattr(module, name))
    distiller = import_module("garrison.distill.distiller").Distiller
    yield from _described("python garrison.distill.distiller.Distiller", distiller)


def _described(path, thing):
    yield path
    if inspect.isfunction(thing):
        yield from _parameters(path, thing)
    elif inspect.isclass(thing):
        own = (base for base in thing.__mro__ if base.__module__.startswith("garrison."))
        for name in {name for base in own for name in vars(base) if not name.startswith("_")}:
            yield from _described(f"{path}.{name}", inspect.getattr_static(thing, name))
        if not issubclass(thing, Enum) and (inspect.isfunction(thing.__init__) or hasattr(thing, "__match_args__")):
            yield from _parameters(path, thing)


def _parameters(path, function):
    """A caller may rely on a parameter's name, on its place, and on leaving it out."""
    parameters = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    for place, parameter in enumerate(parameters, 1):
        yield f"{path}({parameter.name})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{path}({parameter.name}) is argument {place}"
        if parameter.default is not parameter.empty:
            yield f"{path}({parameter.name}) is optional"


def pin_what_is_new():
    with tempfile.TemporaryDirectory() as scratch:
        home, state = Path(scratch).resolve() / "home", Path(scratch) / "garrison"
        for folder in (home, state):
            folder.mkdir()
        (state / "config.toml").write_text(f"processes.root_pid = {os.getpid()}\n")
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "GARRISON_HOME": str(state), "LANG": "C.UTF-8"}
        with mock.patch.dict(os.environ, environment, clear=True):
            new = survey(home) - pinned()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | new)))
    print(f"Pinned {len(new)} new lines.")


if __name__ == "__main__":
    pin_what_is_new()
