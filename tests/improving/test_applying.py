import pytest

from skillwarden.handlers.versions.store import VersionStore

OLD = b"\xef\xbb\xbf---\r\nname: pdf\r\ndescription: 'Use when needed.' # vague\r\n---\r\nBody \r\n"
GOOD = "Use when asked to merge PDF files."
NEW = OLD.replace(b"Use when needed.", GOOD.encode())


@pytest.fixture
def page(skill, judge):
    judge(descriptions=[GOOD])
    folder = skill("pdf", "", [f"merge report {number}" for number in range(13)])
    (folder / "SKILL.md").write_bytes(OLD)
    (folder / "SKILL.md").chmod(0o640)
    return folder / "SKILL.md"


def test_it_asks_and_changes_the_description_alone(world, page):
    world.run("improve", "pdf", "--apply", typed="n\n", status=1)
    assert page.read_bytes() == OLD

    version = world.json("improve", "pdf", "--apply", "--yes")["undo_version"]

    assert (page.read_bytes(), page.stat().st_mode & 0o777) == (NEW, 0o640)
    kept = VersionStore(world.state / "versions").get(page.parent).content(version)
    assert kept.files["SKILL.md"].data == OLD


def test_nothing_unproven_is_written(world, page, judge):
    judge(descriptions=["Use when asked to sign PDF files."])

    world.run("improve", "pdf", "--apply", "--yes")

    assert page.read_bytes() == OLD


def test_a_gain_that_can_be_chance_needs_a_yes_of_its_own(world, page, skill):
    skill("pdf", "", [f"merge report {number}" for number in range(5)])
    page.write_bytes(OLD)

    result = world.json("improve", "pdf", "--apply", "--yes")
    assert (result["better"], result["proven"], result["description"]) == (True, False, None)
    assert page.read_bytes() == OLD

    assert "better, but unproven" in world.run("improve", "pdf", "--apply", typed="y\ny\n").stdout
    assert page.read_bytes() == NEW


def test_an_edit_made_while_it_measures_is_kept(world, page, judge):
    script = world.root / judge(descriptions=[GOOD]).command[-1]
    script.write_text(f"open({str(page)!r}, 'a').write('Edited.')\n{script.read_text()}")

    refused = world.run("improve", "pdf", "--apply", "--yes", status=2)

    assert "changed in the meantime" in refused.stderr
    assert page.read_bytes().startswith(OLD + b"Edited.")


def test_a_page_with_a_secret_can_be_improved_and_undone(world, page):
    secret = b"Token: ghp_" + b"x7Kq9Lm2Zp4Rt8Vw1Yb5Nc3Hd6Fj0GsUeAoI"
    page.write_bytes(OLD + secret)

    result = world.json("improve", "pdf", "--apply", "--yes")

    assert (page.read_bytes(), result["undo_version"]) == (NEW + secret, None)
    world.run("undo", result["change"], "--yes")
    assert page.read_bytes() == OLD + secret
