"""The manual's C++, as one program that is built against the client library under test."""

import os
import re
import subprocess

import pytest

VALUE = r"(?:-?\d+(?:\.\d+)?|true|false|k[A-Z]\w*)"
CLAIM = re.compile(rf"(\S+): ({VALUE}(?:, {VALUE})*)\.(?= |$)")

OPENING = """
#include <hearth/hearth.h>

#include <cstdlib>
#include <iostream>
#include <numeric>

template <typename T>
void Claim(const char* what, const T& actual, const std::vector<double>& claimed) {
  std::vector<double> values;
  if constexpr (std::ranges::range<T>) {
    values.assign(actual.begin(), actual.end());
  } else {
    values.push_back(actual);
  }
  std::cout << (values == claimed ? "holds " : "fails ") << what << ", which is";
  for (double value : values) std::cout << ' ' << value;
  std::cout << std::endl;
}
"""


def claims(text):
    """The expression and the values of each, in the comments of some lines."""
    return [claim for comment in re.findall(r"// (.*)", text) for claim in CLAIM.findall(comment)]


def check(expression, values):
    if values.startswith("k"):
        enumerator = f"decltype({expression})::{values}"
        return f'Claim("{expression}", int({expression}), {{double(int({enumerator}))}});'
    return f'Claim("{expression}", {expression}, {{{values}}});'


def as_main(block):
    """The block's code with its claims checked, and a `main` if it had none."""
    lines = [f'#line {block.line} "{block.page}"']
    for line in block.text.splitlines():
        code = "" if line.startswith("#include") else line.partition("//")[0]
        lines.append(code + "".join(check(*claim) for claim in claims(line)))
    code = "\n".join(lines).replace('"127.0.0.1:7411"', 'std::getenv("HEARTH_SERVER")')
    if "int main()" in code:
        return code
    return f"int main() {{\nauto client = *hearth::Client::Connect({{}});\n{code}\nreturn 0;\n}}"


def output_of(*command, **variables):
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def examples(root, programs, blocks_to_run, tmp_path_factory):
    """A program that runs the block that its argument names."""
    blocks = blocks_to_run["cpp"]
    source = [OPENING]
    source += [line for b in blocks for line in re.findall(r"^#include.*", b.text, re.MULTILINE)]
    source += [f"namespace block{n} {{\n{as_main(b)}\n}}" for n, b in enumerate(blocks)]
    source += ["int main(int, char** argv) {", "const std::string name = argv[1];"]
    source += [f'if (name == "{b}") return block{n}::main();' for n, b in enumerate(blocks)]
    source += ["return 2;", "}"]
    program = tmp_path_factory.mktemp("cpp") / "examples"
    program.with_suffix(".cc").write_text("\n".join(source))

    build = programs.parent
    cache = (build / "CMakeCache.txt").read_text()
    settings = dict(re.findall(r"^(\w+):\w+=(.*)", cache, re.MULTILINE))
    sanitizers = settings["HEARTH_SANITIZE"]
    # The depth is that of cmake/find_grpc.cmake, which says why.
    libraries = output_of(
        "pkg-config", "--libs", "grpc++", "protobuf", PKG_CONFIG_MAXIMUM_TRAVERSE_DEPTH="6"
    )
    output_of(
        settings["CMAKE_CXX_COMPILER"],
        *["-std=c++20", "-DNDEBUG", "-Werror=unused-result", f"-I{root}/client/cpp/include"],
        *([f"-fsanitize={sanitizers}"] if sanitizers else []),
        *[program.with_suffix(".cc"), "-o", program],
        *[build / "client/cpp/libhearth_client.a", build / "proto/libhearth_proto.a"],
        *[*libraries.split(), "-latomic"],
    )
    return program


@pytest.fixture(scope="module")
def own_daemon(start_lasting_daemon):
    """Examples take names in the default namespace."""
    return start_lasting_daemon()


def test_the_example_runs_and_its_comments_are_true(cpp_block, examples, own_daemon):
    checked = output_of(examples, str(cpp_block), HEARTH_SERVER=own_daemon.address).splitlines()
    assert [line for line in checked if not line.startswith("holds ")] == []
    assert len(checked) == len(claims(cpp_block.text))
    # A value in a comment of any other form would go unchecked.
    unread = CLAIM.sub("", "\n".join(re.findall(r"// (.*)", cpp_block.text)).replace("\n", " "))
    assert not re.search(r": -?\d", unread)
