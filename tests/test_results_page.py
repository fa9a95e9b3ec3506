"""tools/benchmarks/results.py, which fills docs/results.md."""

import subprocess
import sys
from pathlib import Path

import pytest

FILLER = Path(__file__).parents[1] / "tools/benchmarks/results.py"
PAGE = """\
$ python -c "print('prose')"

```console
$ python -c "print(open('database/name').read())"
stale
$ python -c "print(6 * 7, r'\\1 ')"
stale
```

```sh
$ python -c "print('an example')"
```
"""


@pytest.fixture
def fill(tmp_path):
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/name").write_text("a clone")

    def run(text, *options):
        page = tmp_path / "page.md"
        page.write_text(text)
        words = [FILLER, tmp_path / "clone", tmp_path / "work", "--page", page, *options]
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
        return done.returncode, page.read_text()

    return run


def test_what_each_command_prints_replaces_the_lines_under_it(fill):
    fresh = PAGE.replace("stale", "a clone", 1).replace("stale", r"42 \1")
    assert fill(PAGE) == (0, fresh)
    assert fill(fresh) == (0, fresh)


def test_a_word_chooses_commands(fill):
    assert fill(PAGE, "--only", "database") == (0, PAGE.replace("stale", "a clone", 1))
    assert fill(PAGE, "--only", "prose") == (2, PAGE)


def test_a_command_that_fails_leaves_its_figures(fill):
    page = '```console\n$ python -c "print(1); exit(3)"\nold\n```\n'
    assert fill(page) == (1, page)
