"""The shape of the package, read from its source. `lint-imports` checks which folder may import which."""

import ast
import configparser
import re
import sys
from collections import defaultdict
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "modeling_heat"
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
EXTRA_OF = {"modeling_heat.exporting": "onnx", "modeling_heat.hub.export": "onnx"}
EXTRA_OF |= {"modeling_heat.serving": "serve", "modeling_heat.app": "app", "modeling_heat.cli.app": "app"}
SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")


@cache
def tree(module):
    return ast.parse(FILES[module].read_bytes())


def outside_functions(node):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield child
            yield from outside_functions(child)


def imported(module, nodes):
    package = ".".join(FILES[module].relative_to(ROOT).parent.parts)
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{one.name}" if f"{source}.{one.name}" in FILES else source for one in node.names)


@cache
def longest_chain(module):
    ours = FILES.keys() & set(imported(module, outside_functions(tree(module))))
    return (module, *max(map(longest_chain, sorted(ours)), key=len, default=()))


def required(lines):
    return {canonicalize_name(Requirement(line).name) for line in lines.splitlines() if line}


def test_no_chain_of_module_level_imports_holds_more_than_ten_modules():
    """The package's own `__init__` is left out: it imports its public names only when they are used."""
    chain = max(map(longest_chain, sorted(FILES.keys() - {"modeling_heat"})), key=len)
    assert 3 < len(chain) <= 10, " > ".join(chain)


def test_the_dependencies_are_exactly_what_the_package_imports():
    distributions, base, used = packages_distributions(), required(SETUP["options"]["install_requires"]), set()
    for module in FILES:
        extras = [extra for start, extra in EXTRA_OF.items() if module.startswith(start)]
        allowed = base.union(*(required(SETUP["options.extras_require"][extra]) for extra in extras))
        libraries = {name.partition(".")[0] for name in imported(module, ast.walk(tree(module)))}
        for library in libraries - sys.stdlib_module_names - {"modeling_heat"}:
            providers = set(map(canonicalize_name, distributions[library]))
            assert providers & allowed, f"{module} imports {library}"
            used |= providers
    assert base <= used


def test_every_data_file_is_in_the_wheel():
    patterns = re.split(r"[,\s]+", SETUP["options.package_data"]["modeling_heat"].strip())
    packaged = {path for pattern in patterns for path in PACKAGE.glob(pattern)}
    assert {path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")} <= packaged


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for module in FILES:
        for node in tree(module).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_the_install_page_upgrades_pip_before_it_uses_torchs_index():
    """pip before 23.2 cannot install from that index."""
    page = (ROOT / "docs" / "install.md").read_text(encoding="utf-8")
    assert page.index('pip install "pip>=23.2"') < page.index("download.pytorch.org")
