import pytest

from support.homes import write_skill


@pytest.fixture
def pdf(world):
    folder = write_skill(world.home.skills, "pdf")
    (folder / "scripts").mkdir(mode=0o750)
    (folder / "scripts/run.sh").write_text("#!/bin/sh\necho one\n")
    (folder / "scripts/run.sh").chmod(0o755)
    (folder / "run").symlink_to("scripts/run.sh")
    return folder
