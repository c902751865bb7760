"""The manual's blocks that are not code, against a daemon."""

import json

import pytest

import hearth


@pytest.fixture
def shown(blocks):
    """shown(words) gives the one block that has them."""

    def find(words):
        [text] = [block.text for block in blocks if words in block.text]
        return text

    return find


def test_the_tokens_file_grants_what_it_shows(shown, start_daemon, tmp_path):
    (tmp_path / "tokens").write_text(shown("# token "))
    daemon = start_daemon("--tokens", tmp_path / "tokens")
    grants = [line.split() for line in shown("# token ").splitlines()[1:]]
    assert {rights for _, rights, _ in grants} == {"read", "write"}
    for token, rights, namespaces in grants:
        for namespace in namespaces.replace("*", "any").split(","):
            with hearth.connect(daemon.address, namespace=namespace, token=token) as client:
                assert not client.names()
                if rights == "write":
                    client.queue("jobs")
                else:
                    with pytest.raises(hearth.PermissionDeniedError):
                        client.queue("jobs")


def test_the_log_has_the_fields_shown(shown, start_daemon, wait_until):
    daemon = start_daemon("--slow-request", "0.001")
    with hearth.connect(daemon.address) as client:
        client.random(1_000_000, seed=1).sorted()

    def slow_requests():
        return [line for line in daemon.log().split("\n")[:-1] if '"slow_request"' in line]

    def fields(line):
        return [(name, isinstance(value, str)) for name, value in json.loads(line).items()]

    assert fields(wait_until(slow_requests)[0]) == fields(shown('"event":"slow_request"'))
