"""A code sample imports a name that is gone, or calls a function in a way it would refuse."""

from collections.abc import Iterator

from docsync.model import Call, Finding, Location, Source, Symbol
from docsync.project import Project


def check(project: Project) -> Iterator[Finding]:
    for page in project.pages:
        for example in page.examples:
            yield from _missing_imports(project, example, page.path)
            for call in example.calls:
                targets = _targets(project, example, call)
                faults = [_fault(call, target) for target in targets]
                if faults and all(faults):
                    yield Finding(
                        Location(page.path, call.location.line),
                        f"the example calls `{call.name}` {faults[0]}, but it is "
                        f"`{targets[0].signature}` in `{targets[0].location}`",
                    )


def _missing_imports(project: Project, example: Source, page: str) -> Iterator[Finding]:
    modules = project.modules
    for binding in example.bindings:
        module = modules.find(example, binding.module) if binding.module else None
        if module is None or module.error_line or binding.original == "*":
            continue
        is_submodule = modules.find(example, f"{binding.module}.{binding.original}")
        if binding.original not in modules.exports(module) and not is_submodule:
            yield Finding(
                Location(page, binding.location.line),
                f"the example imports `{binding.original}`, which `{module.path}` does not export",
            )


def _targets(project: Project, example: Source, call: Call) -> list[Symbol]:
    """The project's functions that a call may mean. A method's receiver is not known."""
    for binding in example.bindings:
        if binding.name == (call.qualifier or call.name):
            module = project.modules.find(example, binding.module)
            if module is None or bool(call.qualifier) != (binding.original == "*"):
                return []
            name = call.name if call.qualifier else binding.original
            return project.modules.exports(module).get(name, [])
    if any(symbol.name == call.name for symbol in example.symbols):
        return []
    return [
        symbol
        for source in project.sources
        if source.language == example.language and call.qualifier in {"", source.package}
        for symbol in source.symbols
        if symbol.name == call.name and symbol.exported and not symbol.owner
    ]


def _fault(call: Call, target: Symbol) -> str | None:
    if target.parameters is None:
        return None
    required = sum(not p.optional and not p.variadic for p in target.parameters)
    is_open = any(parameter.variadic for parameter in target.parameters)
    unknown = sorted(set(call.keywords) - {parameter.name for parameter in target.parameters})
    if unknown and not is_open:
        return f"with the keyword `{unknown[0]}`"
    if call.argument_count < required:
        return "with too few arguments"
    if call.argument_count > len(target.parameters) and not is_open:
        return "with too many arguments"
    return None
