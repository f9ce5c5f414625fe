import doctest
from pathlib import Path


def test_the_manuals_examples_give_the_output_shown():
    page = Path(__file__).parents[3] / "docs" / "stability.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed
