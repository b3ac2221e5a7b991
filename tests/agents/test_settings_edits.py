"""The editors change what was asked for, and no other byte."""

from pathlib import Path

import pytest

from skillwarden.handlers.agents.settings_edits import JsonWithComments, StrictJson
from skillwarden.handlers.agents.toml_edits import Toml
from skillwarden.handlers.base.errors import WardenError

PATH = Path("/home/settings")
JSON = [
    "{}\n",
    '{"model":"x"}',
    '{ "off": ["old"], "a": { "b": { "z": 1 } } }\n',
    '{\n    "model": "日本語 // no comment",\n    "off": [\n        "old"\n    ]\n}\n',
    '// head\n{\n\t"off": [\n\t\t"old", // why\n\t], /* more */\n\t"n": 1.50 // last  \n}',
    "{\n  // nothing yet\n}\n",
    '{\n  "off": [\n    // none\n  ],\n  "a": 1, "a": {"z": null}}\n',
]
TOML = [
    "",
    'model = "x" # why',
    '# head\n[p."/a"]\nt = 1\n\n[f]\nx = nan\n\n[p."/b"]\nt = 2\n\n# tail\n',
    '[[skills.config]]\nname = "old"\n[f]\nx = 1\n[[skills.config]]\nname = "older"\n',
    "[skills]\nmax = 5 # few\n",
    '[skills]\nconfig = [{ name = "old" }] # inline\n',
    "skills.max = 5\n",
]
SAVED = pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)


@SAVED
@pytest.mark.parametrize("text", JSON)
def test_json_is_as_before_once_the_edits_are_taken_out(text, saved):
    settings = JsonWithComments(PATH, saved(text))

    for name in ("one", 'tw"ö'):
        settings.add(["off"], name)
        settings.set(["a", "b", name], {"c": [False]})
    assert settings.value["off"][-2:] == ["one", 'tw"ö']
    assert settings.value["a"]["b"]["one"] == {"c": [False]}
    assert b"\r" not in saved(text) or b"\n" not in settings.data.replace(b"\r\n", b"")

    for name in ("one", 'tw"ö'):
        settings.discard(["off"], name)
        settings.remove(["a", "b", name])
    assert settings.data == saved(text)


def test_a_new_entry_follows_the_layout_and_leaves_a_comment_on_its_line():
    settings = JsonWithComments(PATH, b'{\n\t"a": true // why\n}\n')

    settings.add(["b", "c"], "x")
    settings.set(["a"], False)

    assert (
        settings.data
        == b'{\n\t"a": false, // why\n\t"b": {\n\t\t"c": [\n\t\t\t"x"\n\t\t]\n\t}\n}\n'
    )


@SAVED
@pytest.mark.parametrize("text", TOML)
def test_toml_is_as_before_once_the_edits_are_taken_out(text, saved):
    settings, keys = Toml(PATH, saved(text)), ["skills", "config"]
    entries = [{"path": f'/{name} "ö"/SKILL.md', "enabled": False} for name in "ab"]

    for entry in entries:
        settings.add(keys, entry)
    assert settings.get(keys)[-2:] == entries

    for entry in entries:
        settings.discard(keys, entry)
    assert settings.data == saved(text)


def test_odd_line_ends_hide_no_setting_and_stay():
    assert JsonWithComments(PATH, b'// why\r{"a": 1}\r').value == {"a": 1}

    settings = Toml(PATH, mixed := b"a = 1\r\nb = 2\n")
    settings.add(["c"], {"d": 3})
    settings.discard(["c"], {"d": 3})
    assert settings.data == mixed


def test_a_toml_value_is_set_beside_its_comment():
    settings = Toml(PATH, b'[plugins."a@b"]\r\nenabled = false # why\r\n')

    settings.set(["plugins", "a@b", "enabled"], True)

    assert settings.data == b'[plugins."a@b"]\r\nenabled = true # why\r\n'


@pytest.mark.parametrize(
    ("syntax", "data", "cause"),
    [
        (StrictJson, b"{} // why", "does not parse"),
        (JsonWithComments, b'{"a": ', "does not parse"),
        (JsonWithComments, "{}".encode("utf-16"), "does not parse"),
        (JsonWithComments, b"[]", "no table of settings"),
        (JsonWithComments, b'{"a": 1}', "a is not a table"),
        (JsonWithComments, b'{"a": {"b": {}}}', "a.b is not a list"),
        (Toml, b"[a", "does not parse"),
    ],
)
def test_a_file_that_cannot_take_the_edit_is_refused(syntax, data, cause):
    with pytest.raises(WardenError, match=f"{PATH}.*{cause}"):
        syntax(PATH, data).add(["a", "b"], "x")
