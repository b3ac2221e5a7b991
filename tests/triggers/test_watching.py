"""Offline trigger tests in the real daemon."""

import shutil

import pytest

from support.homes import write_skill
from support.programs import wait_for

TAX_FORMS = "Fills in the tax form in a PDF. Use when asked to fill in a tax form."


@pytest.mark.slow
def test_a_new_skill_that_takes_a_query_is_named_once(world, pdf):
    daemon = world.start()
    daemon.wait_for_event("triggers_tested", skill="pdf", passed=3)
    assert "3 of 3 passed" in world.report("pdf")

    thief = write_skill(world.home.skills, "tax-forms", TAX_FORMS)
    notification = world.wait_for_notification("trigger")

    assert notification["skill"] == "pdf"
    assert '"Fill in the tax form in this PDF": goes to tax-forms' in notification["body"]
    assert "| goes to tax-forms |" in world.report("pdf")

    write_skill(world.home.skills, "pdfs", "Deploys containers to Kubernetes, when releasing.")
    wait_for(lambda: "## Conflicts\n\n" in world.report("deploy"))
    shutil.rmtree(thief)
    wait_for(lambda: world.json("status")["attention"] == [])
    assert world.notifications() == [notification]


def test_a_query_that_never_passed_is_only_in_the_report(world, pdf):
    write_skill(world.home.skills, "tax-forms", TAX_FORMS)

    world.run("run", "--once")

    assert "2 of 3 passed" in world.report("pdf")
    assert world.notifications() == []


@pytest.mark.slow
def test_a_broken_trigger_set_is_told_and_keeps_the_baseline(world, pdf):
    trigger_set = pdf / "evals/trigger-eval.json"
    good = trigger_set.read_text()
    world.run("run", "--once")

    trigger_set.write_text(good[:-5])
    world.run("run", "--once")
    write_skill(world.home.skills, "tax-forms", TAX_FORMS)
    world.run("run", "--once")
    trigger_set.write_text(good)
    world.run("run", "--once")

    broken, regressed = world.notifications()
    assert "trigger-eval.json:1" in broken["body"]
    assert "goes to tax-forms" in regressed["body"]
