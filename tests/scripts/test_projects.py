"""Real projects pass their own tests in each tier."""

import pytest

from lvtools.process import run
from lvtools.projects import PROJECTS


@pytest.mark.long
@pytest.mark.default_llvm
@pytest.mark.parametrize("tier", ["fast", "release", "generator"])
@pytest.mark.parametrize("name", [project.name for project in PROJECTS])
def test_its_own_tests_pass(root, name, tier):
    result = run(root / "scripts/test-projects", name, f"--tier={tier}")
    assert result.stdout.endswith("projects: 1 passed, 0 failed\n")
