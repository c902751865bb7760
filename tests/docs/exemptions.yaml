# The blocks that are not simply run. An entry covers those of its page that contain any of `blocks`,
# and gives the `test` that does their work, the `reason` that they cannot run here, or both.
- page: README.md
  blocks: ["scripts/build "]
  reason: It is the build that is under test.
- page: README.md
  blocks: [pip install .]
  reason: It installs a package as root.
  test: tests/python/test_distribution.py

- page: docs/architecture.md
  blocks: [client ─► server/rpc]
  reason: It is a picture.

- page: docs/daemon.md
  blocks: ["# token "]
  test: tests/docs/test_files.py::test_the_tokens_file_grants_what_it_shows
- page: docs/daemon.md
  blocks: ['"event":"slow_request"']
  test: tests/docs/test_files.py::test_the_log_has_the_fields_shown

- page: docs/deployment.md
  blocks: [docker build]
  reason: It needs a Docker engine.
  test: tests/packaging/test_install.py::test_the_image_gets_programs_that_work
- page: docs/deployment.md
  blocks: [docker run]
  reason: It needs a Docker engine.
- page: docs/deployment.md
  blocks: [docker compose]
  reason: It needs a Docker engine.
  test: tests/deploy/test_compose.py
- page: docs/deployment.md
  blocks: [default hearth-0]
  reason: It is a file for the router.
  test: tests/deploy/test_router.py::test_each_namespace_lands_where_the_map_says_and_nowhere_else
- page: docs/deployment.md
  blocks: [kubectl create namespace]
  reason: It needs a cluster.
  test: tests/deploy/test_manifests.py
- page: docs/deployment.md
  blocks: [team-a paused, hearth save -, team-a hearth-2/, hearth drop]
  test: tests/deploy/test_router.py::test_a_namespace_moves_by_the_steps_of_the_manual

- page: docs/install.md
  blocks: [sudo apt install]
  reason: It needs root's package manager.
  test: tests/packaging/test_deb.py
- page: docs/install.md
  blocks: [cmake --install]
  reason: It builds, and installs in the home folder.
  test: tests/packaging/test_install.py
- page: docs/install.md
  blocks: [find_package]
  test: tests/packaging/test_install.py::test_the_manual_shows_the_lines_of_that_program
- page: docs/install.md
  blocks: [systemctl enable, HEARTHD_FLAGS=]
  reason: It needs a running systemd.
  test: tests/packaging/test_service.py

- page: docs/performance.md
  blocks: [bundle/run]
  reason: The benchmarks need a GPU and hours. .ci/run has them at small sizes.

- page: docs/protocol.md
  blocks: [grpcurl, '{"results": [']
  test: tests/server/manual_test.cc::TheGrpcurlExampleGivesTheReplyShown

- page: docs/testing.md
  blocks: [HEARTH_CRASH_ROUNDS]
  reason: It is a longer run of the tests.
