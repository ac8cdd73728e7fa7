"""The names and parameters that programs were written against."""

import inspect
import operator
import pathlib

import pytest

import stallsim

# A line is a name, its parameters in order, and those given by keyword, which end with "=".
LINES = (pathlib.Path(__file__).parents[1] / "compat" / "python.txt").read_text().splitlines()


@pytest.mark.parametrize("line", LINES)
def test_a_released_call_still_binds(line):
    name, *parameters = line.split()
    found = operator.attrgetter(name)(stallsim)
    assert callable(found)
    if inspect.isfunction(found):
        in_order = [each for each in parameters if not each.endswith("=")]
        by_keyword = {each[:-1]: each[:-1] for each in parameters if each.endswith("=")}
        bound = inspect.signature(found).bind(*in_order, **by_keyword).arguments
        assert bound == {each: each for each in [*in_order, *by_keyword]}
