import subprocess
import sys

import pytest

import ballistics
import orbits


@pytest.mark.parametrize("package", [ballistics, orbits, orbits.nbody, orbits.lab])
def test_every_public_name_exists(package):
    assert [name for name in package.__all__ if not hasattr(package, name)] == []


def test_subpackages_need_no_import_of_their_own_and_load_only_when_used():
    script = "import sys, orbits; assert 'numba' not in sys.modules; orbits.lab; orbits.nbody.integrate"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
