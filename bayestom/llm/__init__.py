"""Language models behind one small interface: score a continuation, generate. Knows no task.

    model = load("HuggingFaceTB/SmolLM2-360M-Instruct")   # or a folder, or "NAME@http://host:port/v1"
    model.score(["The sky is", "The grass is"], [" blue.", " blue."])
    model.generate("Name a colour.")

Both back ends need the extra `llm`; importing this package does not.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
