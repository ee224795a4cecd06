import re
from pathlib import Path

ROOT = Path(__file__).parents[3]


def blocks(page: str) -> list[str]:
    return re.findall(r"(?ms)^```(?:python|js)\n(.*?)^```$", page)


def flush(code: str) -> str:
    return re.sub(r"(?m)^ +", "", code)


def test_the_readmes_first_screen_is_the_example_that_is_run() -> None:
    first_screen = "".join((ROOT / "README.md").read_text().splitlines(keepends=True)[:24])
    assert blocks(first_screen) == [(ROOT / "clients/python/examples/quick_start.py").read_text()]


def test_the_manual_quotes_the_examples() -> None:
    examples = "".join(flush(file.read_text()) for file in ROOT.glob("clients/*/examples/*.*"))
    quoted = blocks((ROOT / "docs/apps.md").read_text())
    assert quoted
    assert [block for block in quoted if flush(block) not in examples] == []
