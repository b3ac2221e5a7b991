"""The tokens of a shell line. Unlike shlex's, they keep each word's quotes and place."""

import re

QUOTED = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\."""
# A comment or a continued line matches without a group.
TOKEN = re.compile(
    r"\\\n|#[^\n]*"
    r"|(?P<redirect>(?:\d?>>?|&>>?|\d?<{1,3})[&|]?)"
    r"|(?P<operator>&&|\|\||\|&?|[;&\n()])"
    rf"""|(?P<word>(?:[^\s;&|<>()'"\\$]|{QUOTED}|\$\([^()]*+\)|\$\{{[^{{}}]*+\}}|\$)++)""",
    re.DOTALL,
)
