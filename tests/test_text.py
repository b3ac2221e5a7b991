import re
import shlex
import string
from pathlib import Path

import pytest

from skillwarden.handlers import messages
from skillwarden.handlers.base.columns import width_of
from skillwarden.handlers.base.text import command_line, file_name, markdown, one_line

CATALOGUES = Path(messages.__file__).parent
AREAS = [path.stem for path in CATALOGUES.glob("*.toml")]
AREAS += [path.parent.name for path in CATALOGUES.parent.glob("agents/*/messages.toml")]


@pytest.mark.parametrize("name", ["../x", "..", "/etc/passwd", "a/b", ".hidden", "", "あ" * 200])
def test_any_name_becomes_one_harmless_path_segment(name):
    assert re.fullmatch(r"[\w-]{0,40}~[0-9a-f]{8}", file_name(name))


def test_plain_names_stay_and_others_stay_apart():
    assert [file_name("pdf-tools"), file_name("表変換")] == ["pdf-tools", "表変換"]
    assert file_name("a/b") != file_name("a b")


def test_notes_lose_their_power_and_keep_their_words():
    assert one_line("a\x1b[2J\nb\u202ec\0") == "a [2J b c"
    assert markdown("<b>a</b> | [x](y) _z_ a_b") == r"\<b\>a\</b\> \| \[x\](y) \_z\_ a_b"
    assert shlex.split(command_line("refine", "a; $(id)")) == ["skillwarden", "refine", "a; $(id)"]


@pytest.mark.parametrize("area", sorted(AREAS))
def test_every_message_has_both_languages_with_the_same_fields(area):
    def fields(text):
        return {field for _, field, _, _ in string.Formatter().parse(text) if field}

    for name, forms in messages.catalogue(area).items():
        assert fields(forms["en"]) == fields(forms["ja"]), name
        assert fields(forms.get("en_one", "")) <= fields(forms["en"]), name


def test_every_message_that_the_source_names_exists():
    root = CATALOGUES.parents[1]
    sources = [*root.glob("daemon/**/*.py"), *root.glob("handlers/**/*.py")]
    keys = {
        key for path in sources for key in re.findall(r'\bt\(\s*"(\w+)\.(\w+)"', path.read_text())
    }

    assert len(keys) > 100
    assert [key for key in keys if key[1] not in messages.catalogue(key[0])] == []


@pytest.mark.parametrize(
    ("text", "width"), [("ab", 2), ("日本", 4), ("e\u0301", 1), ("a\u200bb", 2), ("a\x07", 2)]
)
def test_width_in_a_terminal(text, width):
    assert width_of(text) == width
