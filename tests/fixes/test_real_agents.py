"""Each real CLI leaves out a broken skill, and offers it after `fix`."""

import subprocess

import pytest

from support.agents import agent_environment

COMMANDS = {
    "claude": "claude -p Hello --no-session-persistence",
    "codex": "codex exec --skip-git-repo-check Hello",
    "copilot": "copilot -p Hello --no-auto-update --disable-client-telemetry "
    "--disable-builtin-mcps",
}
ALL = tuple(COMMANDS)
# By skill: what is wrong with its text, and the agents that drop it for that.
KINDS = {
    "sound": (("", ""), ()),
    "with-bom": (("---", "\ufeff---"), ("codex",)),
    "in-utf16": (("", ""), ("codex", "copilot")),
    "starts-late": (("---", "\n---"), ("codex", "copilot")),
    "bare-colon": (("when asked", "when: asked"), ("copilot",)),
    "wrapped-colon": (("when asked", "when\n  it is asked for: a map"), ("codex", "copilot")),
    "list-hint": (("name", "argument-hint: [file]\nname"), ("copilot",)),
    "quoted-switch": (("name", 'user-invocable: "true"\nname'), ("copilot",)),
    "90210417": (("", ""), ("copilot",)),
    "misspelt-key": (("description", "descripton"), ("codex",)),
    "lacks-name": (("name: lacks-name\n", ""), ()),
    "lower-case": (("", ""), ALL),
    "loose-file": (("", ""), ALL),
    "text-link": (("", ""), ALL),
}
PLACES = {
    "lower-case": "lower-case/skill.md",
    "loose-file": "loose-file.md",
    "text-link": "../../kit/text-link/SKILL.md",
}


@pytest.mark.slow
@pytest.mark.parametrize("agent", ALL)
def test_the_agent_offers_each_skill_once_it_is_fixed(world, api, agent, tmp_path):
    environment = agent_environment(agent, api, world.user)
    # The mock refuses to be a proxy, which ends the attempts to reach a marketplace.
    environment |= {"HTTPS_PROXY": api.url, "https_proxy": api.url, "NO_PROXY": "127.0.0.1"}
    environment["XDG_CACHE_HOME"] = str(tmp_path.parent / "agent-cache")
    root = world.user / f".{agent}/skills"
    root.mkdir(parents=True)
    for name, (fault, _) in KINDS.items():
        text = f"---\nname: {name}\ndescription: Draws maps. Use when asked.\n---\nDraw.\n"
        path = root / PLACES.get(name, f"{name}/SKILL.md")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(*fault, 1), "utf-16" if name == "in-utf16" else "utf-8")
    (root / "text-link").write_text("../../kit/text-link")

    def offered():
        count = len(api.requests)
        subprocess.run(
            COMMANDS[agent].split(),
            cwd=world.project,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=100,
            check=False,
        )
        sent = api.requests[count].text
        return {name for name in KINDS if f"\n- {name}" in sent or f"<name>{name}<" in sent}

    assert offered() == {name for name, (_, dropping) in KINDS.items() if agent not in dropping}
    assert world.json("fix", "--yes")["left"] == []
    assert offered() == set(KINDS)
