import codecs

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.feedback.registry import read_registry

CLEAN = b"""{
  "installed_skills": [
    {"name": "a", "feedback_history": [{"verdict": "ok", "note": "?"}]}
  ]
}"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "registry.json").write_bytes(content)
        return read_registry(tmp_path / "registry.json").entries()

    return read


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b'"ok"', b'"OK"'),
        CLEAN.replace(b"?", b"\\ud83d"),
        CLEAN.replace(b'"name"', b'"other": NaN, "metrics": null, "name"'),
        CLEAN.replace(b"}]}", b'}]}, {"name": "a"}'),
    ],
)
def test_a_registry_as_people_save_it_reads_like_a_clean_one(read, saved):
    assert read(saved) == read(CLEAN)
    assert read(saved)["a"].history[0].verdict == "ok"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (CLEAN[:50], "truncated"),
        (CLEAN.replace(b"}]}", b"}]},"), "line [34]"),
        (b"[]", "Expected `object`"),
        (b'{"installed_skills": "a"}', "installed_skills is not a list"),
        (CLEAN.replace(b'"name": "a",', b""), r"installed_skills\[0\].*name"),
        (CLEAN.decode().encode("utf-16"), "UTF-8"),
    ],
)
def test_an_invalid_registry_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(WardenError, match=f"registry.json is not a valid registry.*{cause}"):
        read(content)
