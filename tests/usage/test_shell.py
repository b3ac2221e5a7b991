"""Which skill a shell command reads or edits, and whose script gives its exit status."""

import pytest

from skillwarden.handlers.agents.transcripts.shell import effects_of


def effects(command):
    return effects_of(command, "/p", home="/h")


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        ("cat /s/pdf/SKILL.md", ["/s/pdf"]),
        ("cd /s/pdf && cat SKILL.md", ["/s/pdf"]),
        ("sed -n '1,200p' ../s/pdf/SKILL.md", ["/s/pdf"]),
        ("nl -ba ~/pdf/SKILL.md | head -50", ["/h/pdf"]),
        ('cat "$HOME/my pdf/SKILL.md" b/SKILL.md; date', ["/h/my pdf", "/p/b"]),
        ('cat "${CODEX_HOME:-$HOME/.codex}/pdf/SKILL.md"', ["/h/.codex/pdf"]),
        ("D=~/pdf\ncat $D/SKILL.md 2>/dev/null", ["/h/pdf"]),
        ("(cd /s/a && cat SKILL.md); head < b/SKILL.md", ["/s/a", "/p/b"]),
        (["/bin/bash", "-lc", "cd /s/pdf; cat ./SKILL.md"], ["/s/pdf"]),
        (["cat", "a b/SKILL.md"], ["/p/a b"]),
        ("ls docs/pdf/SKILL.md", []),
        ("grep name /s/pdf/SKILL.md | head", []),
        ("wc -l /s/pdf/SKILL.md && git diff /s/pdf/SKILL.md", []),
        ("echo 'a; cat /s/pdf/SKILL.md'  # ; cat /s/pdf/SKILL.md", []),
        ("cat > notes <<'EOF'\ncat /s/pdf/SKILL.md\nEOF", []),
        ("cat /s/*/SKILL.md $UNKNOWN/SKILL.md /s/pdf/SKILL.md.bak /s/pdf/NOT-SKILL.md", []),
        ("cat draft > /s/pdf/SKILL.md", []),
        ("sed -i s/a/b/ /s/pdf/SKILL.md", []),
    ],
)
def test_a_skill_is_read_only_when_its_text_is_printed(command, folders):
    assert effects(command).read == folders


@pytest.mark.parametrize(
    "command",
    [
        "cat <<EOF > /s/SKILL.md\nit's new\nEOF",
        "cd /s && echo more >>SKILL.md",
        "sed -i.bak s/a/b/ /s/SKILL.md",
        "perl -pi -e s/a/b/ /s/SKILL.md",
        "echo new | tee /s/SKILL.md",
        "cp draft /s/SKILL.md",
    ],
)
def test_an_edit_through_the_shell_is_seen(command):
    assert "/s/SKILL.md" in effects(command).written


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("sh /s/run.sh Dover", ["/s/run.sh"]),
        ("cd /s &&\n ./run.sh > out 2>&1 && echo done\n", ["/s/run.sh"]),
        ("A=1 timeout 30 python3 -u /s/run.py", ["/s/run.py"]),
        ("uv run --with pypdf /s/run.py", ["/s/run.py"]),
        ("source .venv/bin/activate && python \\\n /s/run.py", ["/s/run.py"]),
        ("date; cat input | node /s/run.js", ["/s/run.js"]),
        ("npm test && /s/run.sh", ["", "/s/run.sh"]),
        ("/s/run.sh; false", [""]),
        ("/s/run.sh | grep x", [""]),
        ("/s/run.sh || true", [""]),
        ("/s/run.sh &", [""]),
        ("cat /s/run.sh", [""]),
        ("python mine.py /s/run.py", ["/p/mine.py"]),
        ("python -c 'open(\"/s/run.py\")'", [""]),
        ("sh -n /s/run.sh", [""]),
    ],
)
def test_only_what_gives_the_exit_status_can_be_blamed(command, programs):
    assert effects(command).deciding == programs
