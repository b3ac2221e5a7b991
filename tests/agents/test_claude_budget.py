"""The descriptions that the catalog says are dropped are those that the real CLI drops."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from skillwarden.handlers.agents.claude.loader import listing
from skillwarden.handlers.agents.listing import Start
from skillwarden.handlers.agents.skill_files import SkillFiles
from support.agents import agent_environment
from support.homes import write_skill
from support.model_api import ModelApi


@pytest.mark.parametrize("model", ["haiku", "claude-opus-4-5"])
def test_the_same_skills_keep_their_descriptions(model, tmp_path):
    user = Path.home()
    for number in range(70):
        write_skill(user / ".claude/skills", f"s{number:02}", "z" * (200 + number * 37 % 400))
    (user / ".claude/settings.json").write_text(json.dumps({"model": model}))
    usage = {"s69": {"usageCount": 3, "lastUsedAt": 1_790_000_000_000}}
    (user / ".claude.json").write_text(json.dumps({"skillUsage": usage}))
    sightings = listing(Start(tmp_path, user / ".claude", SkillFiles())).sightings

    with ModelApi() as api:
        subprocess.run(
            ["claude", "-p", "Hello"],
            env=agent_environment("claude", api, user),
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )

    described = {name for each in api.requests for name in re.findall(r"- (s\d\d): z", each.text)}
    assert 0 < len(described) < len(sightings)
    assert {each.folder.name for each in sightings if each.listed_text} == described
