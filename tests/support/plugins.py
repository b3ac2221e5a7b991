"""Installs the plugin `kit` as each agent's own installer leaves it."""

import json
import shutil

from support.homes import write_skill

DATE = "2026-01-01T00:00:00.000Z"


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2) + "\n")


def install_kit(agent, user, skills, version="1.0.0"):
    """Returns the plugin's folder. Another version is an update, which changes no setting."""
    home = user / f".{agent}"
    folder = home / f"plugins/cache/shop/kit/{version}"
    if agent == "copilot":
        folder = home / "installed-plugins/shop/kit"
    is_update = folder.parent.exists()
    shutil.rmtree(folder.parent, ignore_errors=True)
    write_json(folder / ".claude-plugin/plugin.json", {"name": "kit", "version": version})
    for name in skills:
        write_skill(folder / "skills", name)
    if agent == "claude":
        market = home / "plugins/marketplaces/shop"
        index = {
            "name": "shop",
            "owner": {"name": "A"},
            "plugins": [{"name": "kit", "source": "./kit"}],
        }
        write_json(market / ".claude-plugin/marketplace.json", index)
        source = {"source": "git", "url": f"file://{user}/shop.git"}
        known = {"source": source, "installLocation": str(market), "lastUpdated": DATE}
        write_json(home / "plugins/known_marketplaces.json", {"shop": known})
        install = {"scope": "user", "installPath": str(folder), "version": version}
        write_json(
            home / "plugins/installed_plugins.json",
            {"version": 2, "plugins": {"kit@shop": [install]}},
        )
    elif agent == "copilot":
        install = {"name": "kit", "marketplace": "shop", "version": version, "enabled": True}
        install |= {"installed_at": DATE, "cache_path": str(folder)}
        write_json(home / "config.json", {"installedPlugins": [install]})
    if agent == "codex" and not is_update:
        with (home / "config.toml").open("a") as file:
            file.write('\n[plugins."kit@shop"]\nenabled = true\n')
    elif not is_update:
        write_json(home / "settings.json", {"enabledPlugins": {"kit@shop": True}})
    return folder
