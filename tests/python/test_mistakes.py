"""Code that looks right to a Python programmer does what it seems to, or raises."""

import numpy as np
import pytest

import hearth


def test_functions_and_versions_are_not_taken_for_numbers(client):
    queue, table, vector = client.queue(), client.table(), client.vector([1], np.uint64)
    functions, version = client.bdd(1).variables(), client.array()
    uses = [
        lambda member: queue.push(5, member),
        lambda member: table.insert(member, 5),
        lambda member: version.write(0, member),
        lambda member: vector + member,
        vector.write,
    ]
    for member in (functions, functions[0], version, version.update(1, 2)):
        for use in uses:
            with pytest.raises(hearth.WrongTypeError, match="numbers are needed"):
                use(member)
    assert len(queue) == len(table) == 0 and vector[0] == 1


def test_a_function_is_not_compared_with_a_truth_value(client):
    functions = client.bdd(1).variables()
    for function in (functions, functions[0]):
        for compare in (function.__eq__, function.__ne__):
            for value in (True, 0, np.False_):
                with pytest.raises(hearth.WrongTypeError, match="constant"):
                    compare(value)


def test_a_result_is_true_only_if_it_holds_something(client):
    queue, array = client.queue(), client.array().write(3, 0)
    queue.push(0)
    assert queue.pop() and not queue.pop()
    assert array.lookup(3) and not array.lookup(4)
    assert array.next(0) and not array.next(3)
    with pytest.raises(TypeError, match="found"):
        bool(array.lookup([3, 4]))


def test_a_key_that_the_type_cannot_hold_is_absent(client):
    table, many, array = client.table(), client.multi_table(), client.array().write([0, 1], 7)
    table[[0, 1]] = 7
    for key in (-1, 0.5, 2**64):
        assert table.get(key, 9) == array.get(key, 9) == 9
        for attempt in (many.__getitem__, table.__delitem__):
            with pytest.raises(KeyError):
                attempt(key)
    assert list(reversed(table)) == list(reversed(array)) == [1, 0]


def test_a_notebook_shows_a_closed_function_as_text(client):
    with client.bdd(1).variable(0) as function:
        assert function._repr_svg_().startswith("<svg")
    assert function._repr_svg_() is None


def test_a_save_that_has_no_folder_names_its_file(client, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent/kept\.hearth"):
        client.save(tmp_path / "absent" / "kept.hearth")
