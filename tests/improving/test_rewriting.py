from pathlib import Path

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.improving.description_edit import frontmatter_of, with_description

PAGE = "---\n# 名前 😀\nname: pdf\n{}\nmetadata:\n  description: x\n---\n\ndescription: body\n"


def rewritten(content, description="New."):
    return with_description(Path("SKILL.md"), content, description)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("description:   Old.  # why", "description:   New.  # why"),
        ('description: "Old: \\"é\\""', 'description: "New."'),
        ("'description' : 'It''s\n  old'\n\n# next", "'description' : 'New.'\n\n# next"),
        ("description: >- # why\n  Old\n\n  text.\n\n# next", "description: New. # why\n\n# next"),
        ("description:\n  Old\n  text.\n  # next", "description:\n  New.\n  # next"),
        ("description: Not YAML: a colon\n  and more", "description: New."),
        ("description:", "description: New."),
    ],
)
def test_only_the_value_changes(old, new, saved):
    assert rewritten(saved(PAGE.format(old)).encode()) == saved(PAGE.format(new)).encode()


@pytest.mark.parametrize("old", ["Old.", "'Old.'", '"Old."', "|\n  Old."])
@pytest.mark.parametrize("text", ["a: b #c", "'x' \"y\" \\1", "- true", "null", "結合 😀 " * 40])
def test_any_text_reads_back_as_it_was_given(old, text):
    front = frontmatter_of(rewritten(PAGE.format(f"description: {old}").encode(), text.strip()))

    assert (front.text("description"), front.problem) == (text.strip(), None)


@pytest.mark.parametrize("old", ["description: &d Old.\nsummary: *d", "other: 1"])
def test_it_refuses_where_more_would_change(old):
    with pytest.raises(WardenError, match="cannot be changed by itself"):
        rewritten(PAGE.format(old).encode())
