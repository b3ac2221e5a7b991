"""Seeded random layouts of skills, links, plugins and settings, for all agents at once.

Every skill has a mark of its own, such as `mark017`, at the start of its description and its body.
Names come from a short list, so that there are namesakes.
"""

import json
import os
import random

WORDS = [
    *("anchor", "berth", "cargo", "dinghy", "ensign", "fathom", "galley", "hawser", "isobar"),
    *("jetty", "keel", "lanyard", "mizzen", "nadir", "oakum", "pennant", "quay", "rudder"),
    *("sextant", "tiller", "upwind", "vessel", "windlass", "yawl", "zenith"),
]

_DATE = "2026-12-01T00:00:00.000Z"
_OWNERS = (".claude", ".codex", ".agents", ".github", ".copilot")
_NESTINGS = ("sea/", "sea/deep/", ".old/", ".", "node_modules/", "a/b/c/d/e/", "a/b/c/d/e/f/")
_NAMES = (
    *("", "name: {word}\n", "name: {word}\n", "name: Old {word}\n", "name: Old_{word}\n"),
    *("name: sea/{word}\n", "name: {word}é\n", 'name: ""\n', "name:\n", "name: [{word}]\n"),
    "name: {word}" + "n" * 64 + "\n",
)
_DESCRIPTIONS = (
    *("", 'description: ""\n', "description:\n", "description: [{text}]\n"),
    *("description: {text} Use when: asked\n", 'description: "{text}\n'),
    *("description: {text} --- and more\n", "description: >\n  {text}\n  and more\n"),
    *("description: {text}\n  Use when: asked\n", "description: {text} <b> & 日本語\n"),
    "description: {text} " + "long" * 260 + "\n",
)
_KEYS = (
    *(f"disable-model-invocation: {each}" for each in ("true", "false", "yes", '"true"', "True")),
    *(f"argument-hint: {each}" for each in ("[port]", '"[port]"', "[port] [day]", "3", "")),
    *(f"allowed-tools: {each}" for each in ("Read", "[Read, Grep]", "3", "")),
    *(f"metadata:{each}" for each in (" text", " [a]", "\n  by: me", "\n\tby: me", "")),
    *(f"paths: {each}" for each in ('"*.py"', '"**"', "[]", "[src/*]", "**/*.py")),
    *("user-invocable: false", "user-invocable: maybe", "version: 1\nversion: 2", "colour: blue"),
    *("when_to_use: At sea", "license: `MIT`"),
)
_SAVINGS = (
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\n" + text,
    lambda text: text.replace("\n---\n", "\n"),
    lambda text: text.replace("---\n", "--- \n"),
    lambda text: text.rpartition("---\n")[2],
)


class Layout:
    """Odd seeds give the agents budgets that are too small."""

    def __init__(self, root, seed):
        self.root = root
        self.home = root / "home"
        self.variables = {"HOME": str(self.home)}
        self.marks = {}  # by real folder
        self.codex_config = {"features": {}, "skills": {"config": []}, "plugins": {}}
        self._random = random.Random(seed)
        self._is_crowded = seed % 2 == 1
        self.homes = {name: self._home_of(name) for name in ("claude", "codex", "copilot")}
        self._claude = {"enabledPlugins": {}}
        self._copilot = {"enabledPlugins": {}}
        self._add_skills(self._add_projects())
        self._add_plugins()
        self._add_settings()
        self._add_gemini()
        self._add_opencode()

    def _chance(self, share):
        return self._random.random() < share

    def _pick(self, options):
        return self._random.choice(options)

    def _home_of(self, agent):
        if not self._chance(0.25):
            return self.home / f".{agent}"
        variable = "CLAUDE_CONFIG_DIR" if agent == "claude" else f"{agent.upper()}_HOME"
        self.variables[variable] = str(self.home / f"moved-{agent}")
        return self.home / f"moved-{agent}"

    def _add_projects(self):
        outer = self._pick([self.home, self.root]) / "outer"
        chain = [outer, outer / "project", outer / "project/app"]
        self.folder = self._pick([*chain[1:] * 4, self.home])
        self.folder.mkdir(parents=True, exist_ok=True)
        for folder in chain:
            if self._chance(0.35):
                _write(folder / ".git/HEAD", "ref: refs/heads/main\n")
                (folder / ".git/objects").mkdir()
                (folder / ".git/refs").mkdir()
        return chain

    def _add_skills(self, projects):
        roots = [each / owner / "skills" for each in (self.home, *projects) for owner in _OWNERS]
        roots += [home / "skills" for home in self.homes.values()] * 2
        roots += [self.root / "extra", self.root / "more"]
        for number, root in enumerate(roots):
            if not root.exists() and self._chance(0.08):
                _link(root, self.root / f"dotfiles/{number}")
                (self.root / f"dotfiles/{number}").mkdir(parents=True)
            for _ in range(self._random.randint(1, 5)):
                self._add_entry(root)

    def _add_entry(self, root):
        word = self._pick(WORDS)
        folder = root / (self._pick(_NESTINGS) * self._chance(0.2) + word)
        if os.path.lexists(folder):
            return
        store = self.root / f"store/{len(self.marks)}/{self._pick([word, word, *WORDS[:1]])}"
        match self._random.randrange(20):
            case 0:
                _link(folder, self.root / "gone")
            case 1 | 2:
                _link(folder, self._add_skill(store))
            case 3 if self.marks:
                _link(folder, self._pick(list(self.marks)))
            case 4:
                _link(folder / "SKILL.md", self._add_skill(store) / "SKILL.md")
                self.marks[folder.resolve()] = self.marks[store]
            case 5:
                _write(self._pick([folder / "skill.md", root / f"{word}.md"]), self._page(word, ""))
            case 6:
                self._add_skill(self._add_skill(folder) / "samples" / self._pick(WORDS))
            case _:
                self._add_skill(folder)

    def _add_skill(self, folder):
        mark = f"mark{len(self.marks):03}"
        _write(folder / "SKILL.md", self._page(folder.name.lstrip("."), mark))
        self.marks[folder.resolve()] = mark
        if self._chance(0.1):
            allowed = self._pick(["false", "false", "true", "[false"])
            _write(
                folder / "agents/openai.yaml", f"policy:\n  allow_implicit_invocation: {allowed}\n"
            )
        return folder

    def _page(self, word, mark):
        name = self._pick(_NAMES) if self._chance(0.3) else f"name: {word}\n"
        description = self._pick(_DESCRIPTIONS) if self._chance(0.25) else "description: {text}\n"
        text = mark + " counts buoys" * self._random.randint(1, 20 if self._is_crowded else 2)
        front = (name + description).format(word=self._pick(WORDS), text=text)
        keys = f"{self._pick(_KEYS)}\n" * self._chance(0.35)
        page = f"---\n{front}{keys}---\n{mark} lists buoys.\n"
        return self._pick(_SAVINGS)(page) if self._chance(0.12) else page

    def _add_plugin(self, folder, name, manifest_folder):
        manifest = {"name": name}
        if self._chance(0.3):
            manifest["skills"] = self._pick(["./extra", ["./extra"], ["./skills", "./extra"]])
        _write(folder / manifest_folder / "plugin.json", json.dumps(manifest))
        for place in ("skills", "skills", "extra", "skills/sea"):
            if not (skill := folder / place / self._pick(WORDS[:8])).exists():
                self._add_skill(skill)
        return str(folder)

    def _add_plugins(self):
        claude, codex, copilot = self.homes.values()
        market, remote = self.root / "market", claude / "plugins/marketplaces/remote"
        names = ("rigging", "charts", "engine")
        claude_installs, copilot_installs = {}, []
        for name in names:
            self._add_plugin(market / f"{name}-kit", f"{name}-kit", ".claude-plugin")
            cached = claude / f"plugins/cache/remote/{name}/1.0.0"
            install = {"scope": "user", "installPath": str(cached), "version": "1.0.0"}
            if self._chance(0.3):
                project = self._pick([self.folder, self.root / "elsewhere"])
                install |= {"scope": "project", "projectPath": str(project)}
            claude_installs[f"{name}@remote"] = [install]
            self._add_plugin(cached, name, ".claude-plugin")
            for version in self._random.sample(["1.9.0", "1.10.0", "1.10.0-beta", "local"], 2):
                manifest_folder = self._pick([".codex-plugin", ".claude-plugin"])
                cached = codex / f"plugins/cache/remote/{name}/{version}"
                self._add_plugin(cached, name, manifest_folder)
            copilot_installs.append(self._install_for_copilot(name))
            if self._chance(0.8):
                self.codex_config["plugins"][f"{name}@remote"] = {"enabled": self._chance(0.75)}
            for settings in (self._claude, self._copilot):
                for key in (f"{name}@remote", f"{name}-kit@near"):
                    if self._chance(0.8):
                        settings["enabledPlugins"][key] = self._chance(0.75)
        if self._chance(0.5):
            owner = self._pick([claude, self.home / ".agents", self.folder / ".claude"])
            self._add_plugin(owner / "skills/bundle", "bundle", ".claude-plugin")
        _write_marketplace(market, "near", [f"{name}-kit" for name in names])
        _write_marketplace(remote, "remote", names)
        near = {"source": "directory", "path": str(market)}
        upstream = {"source": "git", "url": f"file://{self.root}/upstream.git"}
        known = {
            name: {"source": source, "installLocation": str(path), "lastUpdated": _DATE}
            for name, source, path in (("near", near, market), ("remote", upstream, remote))
        }
        self._copilot["extraKnownMarketplaces"] = {"near": {"source": near}}
        installs = {"version": 2, "plugins": claude_installs}
        _write(claude / "plugins/known_marketplaces.json", json.dumps(known))
        _write(claude / "plugins/installed_plugins.json", json.dumps(installs))
        config = json.dumps({"installedPlugins": copilot_installs})
        _write(copilot / "config.json", f"// Managed by the program.\n{config}")

    def _install_for_copilot(self, name):
        market = self._pick(["", "remote"])
        folder = self.homes["copilot"] / "installed-plugins" / (market or "_direct") / name
        manifest_folder = self._pick([".", ".claude-plugin", ".github/plugin", ".plugin"])
        source = {} if market else {"source": {"source": "local", "path": f"{self.root}/{name}"}}
        return {
            "name": name,
            "marketplace": market,
            "version": "1.0.0",
            "installed_at": _DATE,
            "cache_path": self._add_plugin(folder, name, manifest_folder),
            "enabled": self._chance(0.75),
            **source,
        }

    def _add_settings(self):
        overrides = ("off", "name-only", "user-invocable-only", "on")
        files = {self.homes["claude"] / "settings.json": self._claude}
        for name in ("settings.json", "settings.local.json"):
            files.setdefault(self._pick([self.folder, self.folder.parent]) / ".claude" / name, {})
        for path, settings in files.items():
            words = self._random.sample(WORDS, 3)
            settings["skillOverrides"] = {word: self._pick(overrides) for word in words}
            _write(path, json.dumps(settings))

        self._copilot["disabledSkills"] = self._random.sample(WORDS, 3)
        if self._chance(0.6):
            self._copilot["skillDirectories"] = [str(self.root / "extra")]
        if self._chance(0.6):
            self.variables["COPILOT_SKILLS_DIRS"] = f"{self.root}/more,{self.root}/gone"
        _write(self.homes["copilot"] / "settings.json", json.dumps(self._copilot))

        targets = [{"name": word} for word in self._random.sample(WORDS, 3)]
        folders = self._random.sample(list(self.marks), 10)
        targets += [{"path": str(each / self._pick(["SKILL.md"] * 3 + [""]))} for each in folders]
        self._random.shuffle(targets)
        skills = self.codex_config["skills"]
        skills["config"] = [{**target, "enabled": self._chance(0.25)} for target in targets]
        if self._chance(0.7):
            self.codex_config["features"]["omit_skill_descriptions"] = False

        if self._is_crowded:
            skills["max_context_tokens"] = self._random.randint(800, 1500)
            self.variables["SKILL_CHAR_BUDGET"] = str(self._random.randint(1000, 6000))
            self.variables["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(self._random.randint(7000, 9000))

    def _fill(self, *roots):
        for root in roots:
            for _ in range(self._random.randint(1, 4)):
                self._add_entry(root)

    def _add_gemini(self):
        home = self.home / ".gemini"
        self._fill(home / "skills", self.folder / ".gemini/skills")
        switches = {}
        for name in ("rigging", "charts"):
            self._fill(home / f"extensions/{name}/skills")
            manifest = {"name": name, **({"version": "1.0.0"} if self._chance(0.8) else {})}
            _write(home / f"extensions/{name}/gemini-extension.json", json.dumps(manifest))
            rules = [f"{sign}{each}/*" for sign in ("", "!") for each in (self.root, self.folder)]
            switches[name] = {"overrides": self._random.sample(rules, 2)}
        _write(home / "extensions/extension-enablement.json", json.dumps(switches))
        _write(home / "trustedFolders.json", json.dumps({str(self.root): "TRUST_FOLDER"}))
        for folder in (self.folder / ".gemini", home):
            names = [self._pick([word, word.upper()]) for word in self._random.sample(WORDS, 2)]
            _write(folder / "settings.json", json.dumps({"skills": {"disabled": names}}))

    def _add_opencode(self):
        own = [self.home / ".config/opencode", self.folder / ".opencode"]
        own.append(self.folder.parent / ".opencode")
        self._fill(*(folder / self._pick(["skill", "skills"]) for folder in own))
        for folder in (*own, self.folder):
            patterns = [self._pick([w, f"{w[:2]}*"]) for w in self._random.sample(WORDS[:12], 3)]
            rules = {each: self._pick(["deny", "allow", "ask"]) for each in patterns}
            settings = {"permission": {"skill": rules}}
            if self._chance(0.3):
                settings["skills"] = {"paths": [str(self.root / self._pick(["extra", "more"]))]}
            _write(folder / self._pick(["opencode.json", "opencode.jsonc"]), json.dumps(settings))


def _write_marketplace(folder, name, plugins):
    entries = [{"name": each, "source": f"./{each}"} for each in plugins]
    content = {"name": name, "owner": {"name": "Harbor"}, "plugins": entries}
    _write(folder / ".claude-plugin/marketplace.json", json.dumps(content))


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
