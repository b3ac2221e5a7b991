"""The traces of a Codex plugin's install. Codex keeps no lock, and copies every file anew."""

import os
from pathlib import Path

from ..installs import Install, cached_release, in_marketplace
from ..settings_files import SettingsFiles, dig, text_at
from .plugins import MANIFESTS

_INDEXES = (".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json")


def install_of(folder: Path, settings: SettingsFiles) -> Install | None:
    if not (release := cached_release(folder)):
        return None
    home, (market, name, _) = release.parents[4], release.parts[-3:]
    key, clone = f"{name}@{market}", home / ".tmp/marketplaces" / market
    manifest = next(filter(os.path.isfile, (release / each for each in MANIFESTS)), None)
    if not manifest or dig(settings.toml(home / "config.toml"), "plugins", key) is None:
        return None
    revision = text_at(settings.json(clone / ".codex-marketplace-install.json"), "revision")
    index = next(filter(None, (settings.json(clone / each) for each in _INDEXES)), None)
    mark = f"{release.name} {revision} {manifest.stat().st_ctime_ns}"
    return Install(key, mark, manifest, home, release, in_marketplace(clone, index, name))
