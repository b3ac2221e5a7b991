"""Claude Code's record of a plugin. An update changes the path at which it is installed."""

from pathlib import Path

from ...base.files import real_path
from ..installs import Install, cached_release, in_marketplace
from ..settings_files import SettingsFiles, dig, text_at


def install_of(folder: Path, settings: SettingsFiles) -> Install | None:
    if not (release := cached_release(folder)):
        return None
    store, (market, name, _) = release.parents[3], release.parts[-3:]
    record, key = store / "installed_plugins.json", f"{name}@{market}"
    installs = dig(settings.json(record), "plugins", key)
    for install in installs if isinstance(installs, list) else [installs]:
        if (path := text_at(install, "installPath")) and real_path(path) == release:
            updated = text_at(install, "lastUpdated")
            known = dig(settings.json(store / "known_marketplaces.json"), market)
            clone = Path(text_at(known, "installLocation"))
            # A marketplace that was fetched later may offer other text under the same version.
            is_as_installed = clone.is_absolute() and text_at(known, "lastUpdated") <= updated
            index = is_as_installed and settings.json(clone / ".claude-plugin/marketplace.json")
            mark = f"{release.name} {text_at(install, 'gitCommitSha')} {updated}"
            return Install(
                key, mark, record, store.parent, release, in_marketplace(clone, index, name)
            )
    return None
