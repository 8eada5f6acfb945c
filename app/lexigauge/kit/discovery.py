"""Finding modules by name, so that a new feature or table needs no registration."""

import importlib
import pkgutil
from collections.abc import Iterator
from fnmatch import fnmatch
from types import ModuleType


def import_matching(pattern: str) -> Iterator[ModuleType]:
    """Import the modules that a dotted pattern such as `lexigauge.features.*.kind` names, in alphabetical order."""
    parent, _, name = pattern.rpartition(".")
    for package in import_matching(parent) if "*" in parent else [importlib.import_module(parent)]:
        for module in pkgutil.iter_modules(getattr(package, "__path__", [])):
            if fnmatch(module.name, name):
                yield importlib.import_module(f"{package.__name__}.{module.name}")
