"""Names the code of a class that has no module file of its own, as in a notebook or a script."""

import dis
import hashlib
import sys
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from benchmark.files import digest


def is_live(item: type | FunctionType) -> bool:
    module = sys.modules.get(item.__module__)
    no_file = not getattr(module, "__file__", None) and item.__module__ not in sys.builtin_module_names
    return item.__module__ == "__main__" or "<locals>" in item.__qualname__ or no_file


def live_digest(kind: type, libraries: set[str]) -> str:
    """Covers its methods' bytecode and the variables that they refer to, since a notebook may change those too."""
    seen: set[int] = set()

    def describe(item: Any) -> Any:
        if isinstance(item, ModuleType):
            libraries.add(item.__name__.partition(".")[0])
            return item.__name__
        if isinstance(item, CodeType):
            imports = (step.argval for step in dis.get_instructions(item) if step.opname == "IMPORT_NAME")
            libraries.update(name.partition(".")[0] for name in imports if name)
            return [item.co_code.hex(), item.co_names, [describe(constant) for constant in item.co_consts]]
        if isinstance(item, staticmethod | classmethod | property | cached_property):
            return describe(getattr(item, "__func__", None) or getattr(item, "fget", None) or item.func)  # type: ignore[union-attr]
        if not isinstance(item, type | FunctionType) or not is_live(item):
            return _value(item)
        if id(item) in seen:
            return item.__qualname__
        seen.add(id(item))
        if isinstance(item, type):
            made = ("__init__", "__repr__") if "__dataclass_fields__" in vars(item) else ()
            own = {
                k: v
                for k, v in vars(item).items()
                if k not in made and (callable(v) or not k.startswith(("__", "_abc")))
            }
            return [[describe(base) for base in item.__bases__], {name: describe(value) for name, value in own.items()}]
        used = {
            name: describe(item.__globals__[name]) for name in sorted(_names(item.__code__) & item.__globals__.keys())
        }
        closed = [describe(cell.cell_contents) for cell in item.__closure__ or ()]
        return [describe(item.__code__), used, closed, _value((item.__defaults__, item.__kwdefaults__))]

    return digest(describe(kind))


def _names(code: CodeType) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return own.union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _value(item: Any) -> str:
    import cloudpickle

    return hashlib.sha256(
        cloudpickle.dumps(sorted(item, key=repr) if isinstance(item, frozenset | set) else item)
    ).hexdigest()
