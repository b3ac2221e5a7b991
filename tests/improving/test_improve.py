import pytest

from support.routing import lines_in

VAGUE = "Handles files. Use when needed."
GOOD = "Use when asked to merge PDF files."
WANTED = [f"merge report {number}" for number in range(13)]
UNWANTED = [f"deploy service {number}" for number in range(4)]


@pytest.fixture
def pdf(skill):
    skill("ship", "Use when asked to deploy or to publish.", ["publish the site"])
    return skill("pdf", VAGUE, WANTED, UNWANTED)


def test_the_best_proposal_is_proven_once_on_queries_that_the_proposer_never_saw(world, pdf, judge):
    program = judge(descriptions=["Use when asked to merge or deploy.", GOOD])
    before = (pdf / "SKILL.md").read_bytes()

    result = world.json("improve", "pdf")

    assert (result["proven"], result["description"]) == (True, GOOD)
    assert (result["before"], result["after"], result["other_queries"]) == (0.2857, 1, 1)
    _, proposing, *trials, proof = [each["prompt"] for each in program.questions]
    held_out = {each["request"] for each in lines_in(proof, "requests")} - {"publish the site"}
    assert (len(held_out), len(trials)) == (7, 2)
    assert not any(query in prompt for query in held_out for prompt in (proposing, *trials))
    assert (pdf / "SKILL.md").read_bytes() == before
    shown = world.run("improve", "pdf").stdout
    assert f"- {VAGUE}\n+ {GOOD}\n" in shown
    assert "2/7        7/7" in shown
    assert len(program.questions) == 5


def test_a_proposal_that_fits_only_the_training_queries_is_not_proven(world, skill, judge):
    words = ["merge", "split", "rotate", "sign", "stamp"]
    skill("pdf", VAGUE, words)
    program = judge(descriptions=[VAGUE])
    world.run("improve", "pdf")
    seen = [each["request"] for each in lines_in(program.questions[1]["prompt"], "requests")]
    judge(descriptions=[f"Use when asked to {' or '.join(seen)}."])

    result = world.json("improve", "pdf")

    assert result["training"] == {"queries": 3, "before": 0, "after": 3}
    assert (result["proven"], result["description"], result["after"]) == (False, None, 0)


def test_a_proposal_that_takes_another_skills_query_is_not_proven(world, pdf, judge):
    judge(descriptions=["Use when asked to merge or publish PDF files."])

    shown = world.run("improve", "pdf").stdout

    assert "found nothing better" in shown
    assert "Taken from ship: publish the site" in shown


def test_a_skill_without_a_trigger_set_is_protected_too(world, pdf, skill, judge):
    skill("stamp", "Use when asked to sign.")
    judge(descriptions=["Use when asked to merge or sign PDF files."])

    result = world.json("improve", "pdf")

    assert (result["better"], result["taken"]) == (
        False,
        [{"skill": "stamp", "query": "sign this"}],
    )


def test_proposals_that_fail_a_check_or_lose_room_are_set_aside(world, pdf, judge):
    world.env["SKILL_CHAR_BUDGET"] = "450"
    judge(descriptions=["merge", GOOD + " More." * 40, GOOD + " More." * 160])

    result = world.json("improve", "pdf")

    assert (result["proven"], result["after"]) == (False, None)
    unchecked, crowding, pushed_out = [each["objection"] for each in result["proposals"]]
    assert "DESC_NO_TRIGGER" in unchecked
    assert "room to list ship" in crowding
    assert "no longer list it in full" in pushed_out


def test_a_description_that_the_agent_would_never_read_is_not_proven(world, pdf, judge):
    world.env["SKILL_CHAR_BUDGET"] = "50"
    judge(descriptions=["Use when asked to merge."])

    result = world.json("improve", "pdf", "--shorten")

    assert not result["proven"]
    assert "only the name" in result["proposals"][0]["objection"]


def test_a_description_that_passes_everything_costs_no_proposal(world, skill, judge):
    skill("pdf", GOOD, WANTED, UNWANTED)
    program = judge()

    assert "no failure to learn from" in world.run("improve", "pdf").stdout
    assert len(program.questions) == 1


def test_shorten_takes_the_shortest_that_loses_nothing(world, skill, judge):
    skill("pdf", GOOD + " It has a long history.", [*WANTED, "merge a", "merge b"], UNWANTED)
    judge(descriptions=[GOOD, "Use when asked to merge.", "Use for PDF files only."])

    result = world.json("improve", "pdf", "--shorten")

    assert (result["proven"], result["description"]) == (True, "Use when asked to merge.")


def test_no_judge_too_few_queries_and_a_failing_judge_are_errors(world, pdf, judge):
    assert "--judge" in world.run("improve", "pdf", status=2).stderr
    program = judge(descriptions=[" "])
    assert "skillwarden draft ship" in world.run("improve", "ship", status=2).stderr
    assert not program.questions
    assert "holds no description" in world.run("improve", "pdf", status=2).stderr


@pytest.mark.slow
def test_no_estimate_speaks_against_a_description_that_was_just_proven(world, skill, judge):
    wanted = [f"merge quarterly ledger {number}" for number in range(13)]
    skill("pdf", "Handles each quarterly ledger. Use when needed.", wanted, UNWANTED)
    skill("books", "Use for a quarterly ledger or an annual audit.", ["annual audit"])
    judge(descriptions=["Use when asked to merge PDF files, scans, slides or other papers."])
    world.run("run", "--once")
    assert "17 of 17 passed" in world.report("pdf")

    world.run("improve", "pdf", "--apply", "--yes")

    assert world.json("trigger", "pdf", "--heuristic", status=1)["summary"]["failed"] == 13
    assert world.json("status")["health"]["attention"] == 0
    world.run("run", "--once")
    assert world.notifications("trigger") == []
