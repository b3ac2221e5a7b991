"""The environment variables in the docs and in the code differ in name or default."""

from collections.abc import Iterator

from docsync.model import ConfigKey, Finding
from docsync.project import Project

# The platform sets these, so a project has no need to explain them.
AMBIENT = {"CI", "HOME", "NODE_ENV", "PATH", "PWD", "TMPDIR", "USER"}


def check(project: Project) -> Iterator[Finding]:
    reads: dict[str, list[ConfigKey]] = {}
    for source in project.sources:
        for key in source.config_keys:
            reads.setdefault(key.name, []).append(key)

    for name, keys in reads.items():
        if name not in project.documented_words and name not in AMBIENT:
            yield Finding(keys[0].location, f"reads `{name}`, which is not in the docs")

    # A settings class or a constant may carry the name without a visible read.
    identifiers = {name.upper() for source in project.sources for name in source.identifiers}
    for setting in (setting for page in project.pages for setting in page.settings):
        name = setting.name
        if name not in reads and name not in identifiers and name not in AMBIENT:
            yield Finding(setting.location, f"describes `{name}`, which the code never reads")
        defaults = [key for key in reads.get(name, []) if key.default is not None]
        if setting.default and defaults and not any(_same_default(setting, k) for k in defaults):
            yield Finding(
                setting.location,
                f"gives `{name}` the default `{setting.default}`, "
                f"but it is `{defaults[0].default}` in `{defaults[0].location}`",
            )


def _same_default(documented: ConfigKey, read: ConfigKey) -> bool:
    return str(documented.default).lower() == str(read.default).lower()
