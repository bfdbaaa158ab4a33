"""cxr-bench: all that a plugin or a notebook imports. __init__.pyi lists the names, which load on first use."""

import lazy_loader

__version__ = "0.2.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
