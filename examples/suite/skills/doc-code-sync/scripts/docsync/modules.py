"""Follows imports and barrel re-exports from one source file to another."""

import posixpath
import re

from docsync.manifests import Manifest
from docsync.model import Source, Symbol


class Modules:
    def __init__(self, sources: list[Source], manifests: list[Manifest]) -> None:
        self._sources = {source.path: source for source in sources}
        self._exports: dict[str, dict[str, list[Symbol]]] = {}
        self._packages = {
            posixpath.dirname(manifest.path): manifest.name
            for manifest in manifests
            if manifest.path.endswith("package.json")
        }

    def find(self, importer: Source, module: str) -> Source | None:
        """The project file that an import names; None for a third-party module."""
        if not module:
            return importer
        if importer.language == "python":
            return self._find_python(importer, module)
        if module.startswith("."):
            stem = re.sub(r"\.[jt]sx?$", "", module)
            stem = posixpath.join(posixpath.dirname(importer.path), stem)
            return self._first(f"{stem}.ts", f"{stem}.tsx", f"{stem}/index.ts")
        folder = next((f for f, name in self._packages.items() if name == module), None)
        return None if folder is None else self._entry(folder)

    def origin(self, source: Source, name: str, depth: int = 0) -> tuple[Source, str]:
        """Where a name, possibly dotted, is defined, as far as imports can be followed."""
        # The depth limit ends import cycles.
        for binding in source.bindings if depth < 20 else ():
            module, original = binding.module, binding.original
            if name.startswith(f"{binding.name}."):
                if original != "*":
                    module += original if module.endswith(".") else f".{original}"
                original = name.removeprefix(f"{binding.name}.")
            elif binding.name != name or (not module and original == name):
                continue
            if target := self.find(source, module):
                return self.origin(target, original, depth + 1)
        return source, name

    def exports(self, source: Source) -> dict[str, list[Symbol]]:
        """What can be imported from a file, by the name it is imported under."""
        if source.path in self._exports:
            return self._exports[source.path]
        # Python lets any top-level name be imported.
        is_open = source.language == "python"
        defined: dict[str, list[Symbol]] = {}
        for symbol in source.symbols:
            if not symbol.owner:
                defined.setdefault(symbol.name, []).append(symbol)
        names = {name: found for name, found in defined.items() if is_open or found[0].exported}
        # Stored before it is complete, so that an import cycle ends here.
        self._exports[source.path] = names
        for binding in sorted(source.bindings, key=lambda binding: not binding.module):
            target = self.find(source, binding.module) if binding.module else None
            offered = self.exports(target) if target else {}
            if binding.name == "*":
                names |= {n: offered[n] for n in offered if n != "default" and n not in names}
                continue
            found = (offered if binding.module else defined).get(binding.original, [])
            defined.setdefault(binding.name, found)
            if binding.exported or is_open:
                names.setdefault(binding.name, found)
        return names

    def public_symbols(self) -> list[tuple[str, Symbol]]:
        """Top-level symbols under their public names. A package's barrel hides the rest."""
        public = []
        for source in self._sources.values():
            barrel = self._barrel_of(source)
            if barrel is None:
                public += [(s.name, s) for s in source.symbols if s.exported and not s.owner]
            elif barrel is source:
                public += [
                    (found[0].name if name == "default" else name, found[0])
                    for name, found in self.exports(barrel).items()
                    if found
                ]
        return public

    def _barrel_of(self, source: Source) -> Source | None:
        folders = [f for f in self._packages if not f or source.path.startswith(f"{f}/")]
        if source.language != "typescript" or not folders:
            return None
        entry = self._entry(max(folders, key=len))
        return entry if entry and any(binding.exported for binding in entry.bindings) else None

    def _entry(self, folder: str) -> Source | None:
        return self._first(*(posixpath.join(folder, n) for n in ("src/index.ts", "index.ts")))

    def _find_python(self, importer: Source, module: str) -> Source | None:
        relative = module.lstrip(".").replace(".", "/")
        if level := len(module) - len(module.lstrip(".")):
            stems = [posixpath.join(importer.path, *[".."] * level, relative)]
        else:
            parts = importer.path.split("/")
            roots = ["src", *("/".join(parts[:end]) for end in range(len(parts)))]
            stems = [posixpath.join(root, relative) for root in roots]
        return self._first(*(stem + end for stem in stems for end in ("/__init__.py", ".py")))

    def _first(self, *paths: str) -> Source | None:
        return next(filter(None, (self._sources.get(posixpath.normpath(p)) for p in paths)), None)
