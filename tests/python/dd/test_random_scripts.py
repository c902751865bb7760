"""One seeded script runs on hearth.dd and on dd.autoref, and must see the same values."""

import random

import pytest

import hearth.dd
from hearth.dd import _manager

BINARY = r"and /\ & && or \/ | || # xor ^ => -> implies <=> <-> equiv diff - \A forall \E exists"


class Script:
    """Its choices depend on the seed alone. `seen` has every value that it was given."""

    def __init__(self, module, make, seed):
        self.module, self.make, self.random = module, make, random.Random(seed)
        self.names = [f"v{i}" for i in range(self.random.choice([3, 6, 9, 15]))]
        self.bdd = make(self.shuffled_levels())
        self.pool = [self.bdd.true, self.bdd.false, *map(self.bdd.var, self.names)]
        self.seen = []

    def run(self, steps):
        makers, lookers = (
            [getattr(self, name) for name in dir(self) if name.startswith(prefix)]
            for prefix in ("make_", "look_")
        )
        # Some scripts look often, and others gather long programs.
        curiosity = self.random.choice([0.03, 0.2, 0.5])
        for _ in range(steps):
            if self.random.random() < curiosity:
                look = self.random.choice(lookers)
                self.seen.append((look.__name__, look()))
            else:
                self.pool.append(self.random.choice(makers)())
            if len(self.pool) > 12:
                del self.pool[self.random.randrange(len(self.pool))]
        self.seen += [u.to_expr() for u in self.pool]
        return self.seen

    def any(self):
        if self.random.random() < 0.25:
            return self.literal()
        u = self.random.choice(self.pool)
        return ~u if self.flip() else u

    def literal(self):
        u = self.bdd.var(self.random.choice(self.names))
        return ~u if self.flip() else u

    def flip(self):
        return self.random.random() < 0.5

    def some_names(self, most=3):
        return self.random.sample(self.names, self.random.randint(0, min(most, len(self.names))))

    def shuffled_levels(self):
        levels = self.random.sample(range(len(self.names)), len(self.names))
        return dict(zip(self.names, levels, strict=True))

    def make_by_operator(self):
        u, v = self.any(), self.any()
        return self.random.choice([u.__and__, u.__or__, u.implies, u.equiv])(v)

    def make_by_apply(self):
        if self.random.random() < 0.1:
            return self.bdd.apply(self.random.choice(["not", "~", "!"]), self.any())
        return self.bdd.apply(self.random.choice(BINARY.split()), self.any(), self.any())

    def make_choice(self):
        operands = self.any(), self.any(), self.any()
        return self.bdd.ite(*operands) if self.flip() else self.bdd.apply("ite", *operands)

    def make_chain(self):
        op = self.random.choice(["and", "or", "xor"])
        support = self.random.sample(self.names, max(2, len(self.names) - 1))
        kinds = [
            self.literal,
            self.any,
            self.make_cube,
            lambda: self.literal() | self.literal(),
            lambda: self.bdd.apply("xor", self.literal(), self.literal()),
            lambda: self.bdd.cube({name: self.flip() for name in support}),
            lambda: ~self.bdd.cube({name: self.flip() for name in support}),
        ]
        kinds = self.random.sample(kinds, self.random.randint(1, 2))
        u = self.random.choice([self.any, *kinds])()
        for _ in range(self.random.randint(1, 6)):
            v = self.random.choice(kinds)()
            u = self.bdd.apply(op, u, v) if self.flip() else self.bdd.apply(op, v, u)
            if self.random.random() < 0.1:
                self.pool.append(u)
        return u

    def make_cube(self):
        names = self.some_names(5)
        return self.bdd.cube({name: self.flip() for name in names} if self.flip() else names)

    def make_node(self):
        top = self.bdd.var_at_level(0)
        low, high = (self.bdd.let({top: self.flip()}, self.any()) for _ in range(2))
        return self.bdd.find_or_add(top, low, high)

    def make_quantified(self):
        u = self.random.choice([self.any, self.make_by_operator])()
        names, bdd = self.some_names(), self.bdd
        forms = [
            lambda: bdd.exist(names, u),
            lambda: bdd.forall(qvars=iter(names), u=u),
            lambda: bdd.quantify(u, [bdd.level_of_var(name) for name in names], self.flip()),
            lambda: u.exist(*names),
            lambda: u.forall(*names),
        ]
        return self.random.choice(forms)()

    def make_by_let(self):
        value = self.random.choice([self.flip, self.any, lambda: self.random.choice(self.names)])
        definitions = {name: value() for name in self.some_names()}
        u = self.any()
        return self.bdd.let(definitions, u) if self.flip() else u.let(**definitions)

    def make_image(self):
        # dd needs the two to be neighbours, and a preimage's target to be without the second.
        level = self.random.randrange(len(self.names) - 1)
        now, after = self.bdd.var_at_level(level), self.bdd.var_at_level(level + 1)
        trans, states = self.any(), self.any().exist(after)
        if self.flip():
            return self.module.image(trans, states, {after: now}, {now}, self.flip())
        return self.module.preimage(trans, states, {now: after}, {after}, self.flip())

    def make_from_a_walk(self):
        u = self.any()
        if self.random.random() < 0.2:
            for _ in range(self.random.randint(1, 3)):
                child = u.low if self.flip() else u.high
                u = u if child is None else child
        return u

    def look_at_the_diagram(self):
        u = self.any()
        return u.var, u.level, len(u), u.dag_size, u.negated, int(u) < 0, u.to_expr(), bool(u)

    def look_at_each_node(self):
        numbering, rows, waiting = {}, [], [self.any(), self.any()]
        key = self.random.choice([int, lambda u: u])
        while waiting:
            u = waiting.pop()
            if key(u) not in numbering:
                numbering[key(u)] = len(numbering)
                level, low, high = self.bdd.succ(u)
                rows.append((level, u.var, u.negated, len(numbering)))
                waiting += [child for child in (low, high) if child is not None]
            rows.append(numbering[key(u)])
        return rows

    def look_at_the_support(self):
        u = self.any()
        return u.support, self.bdd.support(u, as_levels=True)

    def look_at_counts(self):
        u = self.any()
        return u.count(), self.bdd.count(u, len(self.names) + self.random.randrange(80))

    def look_at_models(self):
        u = self.any()
        care = self.random.choice([None, set(self.some_names()), [*self.names[:4], "extra"]])
        if len(self.names) > 10 and care is None:
            return u.pick()
        return u.pick(care), sorted(sorted(m.items()) for m in self.bdd.pick_iter(u, care))

    def look_at_comparisons(self):
        u, v = self.any(), self.any()
        v = self.random.choice([v, u | v, (u & v) | (u & ~v), self.bdd.false])
        return u == v, u != v, u <= v, u < v, u >= v, u > v, u == None, u in self.bdd  # noqa: E711

    def look_at_keys(self):
        first = {}
        return [first.setdefault(u, len(first)) for u in [*self.pool, *(~u for u in self.pool)]]

    def look_at_numbers(self):
        u, v = self.any(), self.any()
        self.pool.append(self.bdd.add_expr(f"{u} # ~ @{int(v)}"))
        return int(u) == int(v), int(~u) == -u.node, self.module.Function(int(u), self.bdd) == u

    def look_after_collecting(self):
        u = self.any()
        self.bdd.incref(u)
        self.bdd.collect_garbage()
        pinned = len(self.bdd), u.ref
        self.bdd.decref(u)
        self.bdd.assert_consistent()
        return pinned, u.ref, self.bdd.statistics()

    def look_after_reordering(self):
        levels = self.bdd.vars
        # Sifting may choose any order, so it is undone.
        if len(self.names) < 10:
            self.bdd.reorder()
        self.module.reorder(self.bdd, self.shuffled_levels())
        return dict(levels), self.bdd.var_levels, self.bdd.var_at_level(1), len(self.any())

    def look_after_declaring(self):
        self.names.append(f"v{len(self.names)}")
        return self.bdd.add_var(self.names[-1]), self.bdd.add_var("v0"), self.bdd.true.level

    def look_at_a_copy(self):
        other = self.make()
        self.module.copy_vars(self.bdd, other)
        copy = self.bdd.copy(self.any(), other)
        self.pool.append(self.module.copy_bdd(copy & other.var("v1"), self.bdd))
        return other.vars, copy.to_expr(), other == self.bdd


@pytest.mark.parametrize("seed", range(60))
def test_a_script_sees_the_same_values_on_both(autoref, new_bdd, seed, monkeypatch):
    if seed % 4 == 0:
        monkeypatch.setattr(_manager, "MOST_PENDING", 100)
    expected = Script(autoref, autoref.BDD, seed).run(150)
    actual = Script(hearth.dd, new_bdd, seed).run(150)
    for step, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        assert ours == theirs, f"value {step}"
