"""The README's first example runs as it stands."""

import re
import textwrap
from pathlib import Path


def test_the_first_example_prints_what_its_comments_say(capsys):
    page = (Path(__file__).parents[1] / "README.rst").read_text()
    code = textwrap.dedent(re.search(r"code-block:: python\n((?:   .*\n|\n)+)", page)[1])
    exec(code, {})
    printed = capsys.readouterr().out.splitlines()
    assert printed
    assert printed == re.findall("# (.*)", code)
