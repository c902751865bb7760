import collections
import random

import numpy as np
import pytest

import hearth


def contents(array):
    _, indices, values = array.range()
    return dict(zip(indices.tolist(), values.tolist(), strict=True))


def test_versions_agree_with_copied_dicts(any_client):
    draw = random.Random(2)
    arrays, models = [any_client.array()], [{}]
    for _ in range(30):
        parents = draw.choices(range(len(arrays)), k=3)
        batch = arrays[0].versions(arrays[parent] for parent in parents)
        indices = [draw.choice([0, 1, 2, 3, 7, 2**32 - 1]) for _ in parents]
        values = [draw.getrandbits(64) for _ in parents]
        rows = list(zip(parents, indices, values, strict=True))
        match draw.randrange(3):
            case 0:
                arrays += batch.update(indices, values)
                models += [{**models[parent], index: value} for parent, index, value in rows]
            case 1:
                arrays += batch.remove(indices)
                models += [{k: v for k, v in models[p].items() if k != i} for p, i, _ in rows]
            case 2:
                arrays.append(batch[0].write(indices, values))
                models.append({**models[parents[0]], **{index: value for _, index, value in rows}})
    assert [contents(array) for array in arrays] == models
    every = arrays[0].versions(arrays)
    assert every.sizes().tolist() == [len(model) for model in models]
    assert every.lookup(2).values.tolist() == [model.get(2, 0) for model in models]
    assert every.first().indices.tolist() == [min(model, default=0) for model in models]
    assert every.last().indices.tolist() == [max(model, default=0) for model in models]
    assert every.next(2).found.tolist() == [any(k > 2 for k in model) for model in models]
    assert every.previous(2).found.tolist() == [any(k < 2 for k in model) for model in models]
    _, indices, values, present = arrays[5].diff(arrays[-1])
    assert contents(arrays[5].write(indices, values, present)) == models[-1]


def test_an_array_reads_like_a_dict(client):
    array = client.array().write([7, 3], [2**64 - 1, 0])
    assert (array[7], array[3], array.get(4), array.get(4, 9)) == (2**64 - 1, 0, None, 9)
    assert array[np.array([[3], [7]])].tolist() == [[0], [2**64 - 1]]
    assert (len(array), list(array), 3 in array, 4 in array, -1 in array) == (2, [3, 7], 1, 0, 0)
    assert array.find(0).indices.tolist() == [3]
    for absent in (4, -1, [3, 4]):
        with pytest.raises(KeyError):
            array[absent]
    with pytest.raises(TypeError):
        array[1] = 2


def test_a_batch_of_versions_is_indexed_as_an_array_is(client):
    chain = client.array().update(np.arange(30_000), 1, follows=1)
    assert len(chain[-1]) == len(chain) == 30_000
    assert chain[10:20:5].sizes().tolist() == [11, 16]
    assert chain[np.array([5, 2])].duplicate().sizes().tolist() == [6, 3]
    assert np.array_equal(chain[1:].sizes(), np.arange(2, 30_001))
    with pytest.raises(hearth.UnequalLengthsError):
        chain.lookup([1, 2])


@pytest.mark.parametrize("keep", ["last", "first", "least"])
def test_a_table_agrees_with_a_dict(any_client, keep):
    draw = np.random.default_rng(3)
    table, model = any_client.table(keys=np.int64, values=np.float32), {}
    for size in (0, 5, 30_000):
        keys, values = draw.integers(-900, 900, size), draw.random(size, np.float32)
        table.insert(keys, values, keep)
        for key, value in zip(keys.tolist(), values.tolist(), strict=True):
            old = model.get(key, value)
            model[key] = {"last": value, "first": old, "least": min(old, value)}[keep]
        gone = draw.integers(-900, 900, 200).tolist()
        assert table.erase(gone).tolist() == [model.pop(key, None) is not None for key in gone]
        values, found = table.find(keys)
        assert found.dtype == bool and found.tolist() == [key in model for key in keys.tolist()]
        assert values.tolist() == [model.get(key, 0) for key in keys.tolist()]
    keys, values = table.entries()
    assert dict(zip(keys.tolist(), values.tolist(), strict=True)) == model
    assert len(table) == len(model) and set(table) == set(model)


def test_a_table_reads_and_writes_like_a_dict(client):
    table = client.table()
    table[2**64 - 1] = 2**53 + 1
    table[[1, 2]] = 5
    del table[2]
    assert (table[2**64 - 1], table[[1]].tolist(), table.get(2, -1)) == (2**53 + 1, [5], -1)
    assert 1 in table and 2 not in table and 0.5 not in table
    for use in (table.__getitem__, table.__delitem__):
        with pytest.raises(KeyError):
            use(2)


def test_ids_count_keys_as_they_first_come(client):
    table = client.id_table(keys=np.float64)
    ids, new = table.insert([2.5, 1, 2.5])
    assert (ids.tolist(), new.tolist(), table[1]) == ([0, 1, 0], [True, True, False], 1)


def test_a_multimap_keeps_every_value_in_order(any_client):
    keys = np.random.default_rng(4).integers(0, 50, 30_000)
    table, model = any_client.multi_table(values=np.int32), collections.defaultdict(list)
    table.insert(keys, np.arange(len(keys)))
    for value, key in enumerate(keys.tolist()):
        model[key].append(value)
    counts, values = table.find([7, 99, 3])
    assert counts.tolist() == [len(model[7]), 0, len(model[3])]
    assert values.tolist() == model[7] + model[3] and table[3].tolist() == model[3]
    assert (list(table), table.value_count(), 99 in table) == (list(range(50)), 30_000, False)
