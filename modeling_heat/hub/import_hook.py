"""Running code once transformers has been imported, without importing it ourselves, which takes seconds."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PACKAGE = __name__.partition(".")[0]


class _Watcher:
    """An import finder that leaves the finding to the others, and only watches the modules run.

    It watches this package's modules too. If one of them is what imports transformers, the action has to wait until
    that module is complete, because the action may import it.
    """

    def __init__(self, action: Callable[[], object]) -> None:
        self.action, self.running = action, 0

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "transformers" and not name.startswith(f"{_PACKAGE}."):
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            spec.loader.exec_module = self._watched(spec.loader.exec_module)
        return spec

    def _watched(self, run: Callable[[ModuleType], None]) -> Callable[[ModuleType], None]:
        def run_and_act(module: ModuleType) -> None:
            self.running += 1
            try:
                run(module)
            finally:
                self.running -= 1
            if not self.running and sys.modules.get("transformers") and self in sys.meta_path:
                sys.meta_path.remove(self)
                self.action()

        return run_and_act


def when_transformers_is_imported(action: Callable[[], object]) -> None:
    """Call `action` once: now if transformers is already imported, and otherwise as soon as it is."""
    if sys.modules.get("transformers"):
        action()
    else:
        sys.meta_path.insert(0, _Watcher(action))
