"""Scripts' stand-ins for C++ methods. They can be registered, but fastbt calls none."""
from __future__ import annotations

from gdb._unused import add_named


class XMethod:
    def __init__(self, name: str) -> None:
        self.name = name
        self.enabled = True


class XMethodMatcher:
    def __init__(self, name: str) -> None:
        self.name = name
        self.enabled = True
        self.methods: list[XMethod] | None = None

    def match(self, class_type: object, method_name: str) -> object:
        raise NotImplementedError("XMethodMatcher match")


class XMethodWorker:
    def get_arg_types(self) -> object:
        raise NotImplementedError("XMethodWorker get_arg_types")

    def get_result_type(self, *arguments: object) -> object:
        raise NotImplementedError("XMethodWorker get_result_type")

    def __call__(self, *arguments: object) -> object:
        raise NotImplementedError("XMethodWorker __call__")


class SimpleXMethodMatcher(XMethodMatcher):
    def __init__(self, name: str, class_name_regexp: str, method_name_regexp: str,
                 method_function: object, *arg_types: object) -> None:
        super().__init__(name)


def register_xmethod_matcher(locus: object, matcher: XMethodMatcher, replace: bool = False) -> None:
    add_named(locus, "xmethods", "Xmethod matcher", matcher, replace)
