import subprocess

import pytest


def test_the_protocols_modules_are_those_that_the_script_makes(root, tool, tmp_path):
    if not subprocess.check_output([tool("protoc"), "--version"]).startswith(b"libprotoc 3.21."):
        pytest.skip("the modules are made by protoc 3.21")
    script = root / "scripts/python-protocol"
    if not script.parent.exists():
        pytest.skip("this is a bundle, and not a checkout")
    subprocess.run([script, tmp_path], check=True)
    made, committed = (
        {path.name: path.read_bytes() for path in (folder / "hearth/v1").glob("*.py*")}
        for folder in (tmp_path, root / "client/python")
    )
    assert made == committed, "run scripts/python-protocol"
