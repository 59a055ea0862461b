"""Finds the user's handler, and reads from its signature how to call it."""

import collections.abc
import functools
import inspect
import pkgutil
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args, get_origin

from kafkalistener.consumer.decoding import Decoding, unaliased
from kafkalistener.consumer.record import Record
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings

_HOOK_ARGUMENTS = {"on_start": 0, "on_stop": 0, "on_assign": 1, "on_revoke": 1, "stored_offsets": 1}
# These name a part of the program. Others may quote a connection string, and status is widely readable.
_SAFE_TO_QUOTE = (ImportError, NameError, AttributeError, KeyError, FileNotFoundError)


@dataclass(frozen=True)
class Handler:
    call: Callable[[Any], Any]
    is_async: bool = False
    batches: bool = False
    decoding: Decoding = field(default_factory=Decoding)
    hooks: dict[str, Callable[..., Any]] = field(default_factory=dict)


def import_handler(reference: str) -> Handler:
    sys.path.insert(0, str(Path.cwd()))
    try:
        target = pkgutil.resolve_name(reference)
        target = target() if inspect.isclass(target) else target
    except BaseException as error:
        module = reference.partition(":")[0]
        hint = " Name the module without .py." if module.endswith(".py") else ""
        message = f"{reference} does not import: {summary(error)}.{hint}"
        raise FaultError(Fault("HandlerNotImportable", message)) from None
    return inspect_handler(target)


def inspect_handler(target: Any) -> Handler:
    if not callable(target):
        raise _invalid(f"The handler is a {type(target).__name__}, which cannot be called.")
    if _is(inspect.isgeneratorfunction, target) or _is(inspect.isasyncgenfunction, target):
        raise _invalid("The handler is a generator. Return a list of outputs instead of yielding them.")
    is_async = _is(inspect.iscoroutinefunction, target)
    hooks = _hooks(target)
    if not is_async and (names := [name for name in hooks if inspect.iscoroutinefunction(hooks[name])]):
        raise _invalid(f"{names[0]} is async, so the handler has to be async too.")
    try:
        batches, decoding = _takes(target)
    except (NameError, AttributeError, ImportError) as error:  # Annotations are evaluated only now.
        raise _invalid(f"The handler's annotations must be importable when it runs: {error}.") from None
    return Handler(target, is_async, batches, decoding, hooks)


def _takes(target: Any) -> tuple[bool, Decoding]:
    """Whether it takes batches, and how its records are decoded."""
    annotation = _annotation(target)
    batches = (get_origin(annotation) or annotation) in (list, collections.abc.Sequence)
    if batches:
        annotation = unaliased(next(iter(get_args(annotation)), Record))
    if (
        annotation not in (inspect.Parameter.empty, Any)
        and (get_origin(annotation) or annotation) is not Record
    ):
        raise _invalid(
            f"The handler takes {annotation!r}. Annotate it with Record[...] or list[Record[...]]."
        )
    try:
        return batches, Decoding(*get_args(annotation))
    except TypeError as error:
        raise _invalid(f"The handler's record type cannot be decoded: {error}.") from None


def check_fit(handler: Handler, settings: ConsumerSettings) -> None:
    if handler.batches and settings.ack_mode == AckMode.RECORD:
        raise _invalid("ackMode RECORD commits after each record, but the handler takes batches. Use BATCH.")
    if settings.offsets_in_database and "stored_offsets" not in handler.hooks:
        raise _invalid("ExactlyOnce needs an outputTopic, or a stored_offsets hook beside the handler.")
    if "stored_offsets" in handler.hooks and not settings.offsets_in_database:
        raise _invalid(
            "The handler has stored_offsets, which needs delivery: ExactlyOnce and no outputTopic."
        )


def summary(error: BaseException) -> str:
    """The error and where it was raised, in one line that holds no data."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({error.filename}, line {error.lineno})"
    text = f"{type(error).__name__}: {error}" if isinstance(error, _SAFE_TO_QUOTE) else type(error).__name__
    place = traceback.extract_tb(error.__traceback__)[-1]
    inside_import = place.filename.startswith("<frozen") or place.filename == pkgutil.__file__
    return text if inside_import else f"{text} ({place.filename}, line {place.lineno})"


def _is(kind: Callable[[Any], bool], target: Any) -> bool:
    return any(map(kind, (target, type(target).__call__)))


def _annotation(target: Any) -> Any:
    try:
        signature = inspect.signature(target, eval_str=True)
        signature.bind(None)
    except (TypeError, ValueError) as error:
        raise _invalid(f"The handler must take one record, or one list of them: {error}.") from None
    return unaliased(next(iter(signature.parameters.values())).annotation)


def _hooks(target: Any) -> dict[str, Callable[..., Any]]:
    """Those of a function are in its module, and those of an object or a method are on the object."""
    while isinstance(target, functools.partial):
        target = target.func
    target = target if inspect.ismethod(target) else inspect.unwrap(target)
    owner = (
        sys.modules.get(target.__module__)
        if inspect.isfunction(target)
        else getattr(target, "__self__", target)
    )
    hooks = {name: getattr(owner, name) for name in _HOOK_ARGUMENTS if hasattr(owner, name)}
    for name, hook in hooks.items():
        try:
            inspect.signature(hook, annotation_format=Format.FORWARDREF).bind(*[None] * _HOOK_ARGUMENTS[name])
        except TypeError:
            takes = "the list of partitions" if _HOOK_ARGUMENTS[name] else "no arguments"
            raise _invalid(f"{name} must be a function that takes {takes}.") from None
    return hooks


def _invalid(message: str) -> FaultError:
    return FaultError(Fault("InvalidHandler", message))
