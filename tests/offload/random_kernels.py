"""Seeded random C kernels with affine loops, and the calls that trials.c makes of them."""

import random

SIGNED = ["int", "int", "long", "short", "signed char"]
UNSIGNED = ["unsigned", "unsigned long", "unsigned short", "unsigned char"]
FLOATS = ["float", "double"]
COUNTERS = ["int", "int", "int", "long", "size_t", "unsigned"]
SIZES = ["n", "m", "p"]
PRELUDE = "#include <math.h>\n#include <stddef.h>\n#include <stdlib.h>\n"


class Kernel:
    """`definition` and `call` are C. With sizes up to 14, subscripts stay within 8,000 of 0."""

    def __init__(self, seed):
        self.name = f"kernel_{seed}"
        self._random = random.Random(seed)
        self._locals = 0
        self._counter = self._pick(COUNTERS)
        usual = self._any_type()
        names = "abcd"[: self._random.randint(2, 4)]
        self._arrays = {name: usual if self._chance(0.75) else self._any_type() for name in names}
        self._scalars = {name: self._wide(usual) for name in ["x", "y"][: self._pick([0, 1, 2])]}
        self._home = self._pick(["arguments"] * 6 + ["struct", "globals"])
        self._write(self._wide(usual) if self._chance(0.2) else None)

    def _pick(self, choices):
        return self._random.choice(choices)

    def _chance(self, share):
        return self._random.random() < share

    def _any_type(self):
        return self._pick(FLOATS if self._chance(0.5) else SIGNED + UNSIGNED)

    @staticmethod
    def _wide(kind):
        return "int" if "char" in kind or "short" in kind else kind

    def _local(self):
        self._locals += 1
        return f"v{self._locals}"

    def _named(self, name):
        if self._home == "globals" and name not in self._arrays:
            return f"{self.name}_{name}"
        return f"s->{name}" if self._home == "struct" else name

    def _size(self):
        return self._named(self._pick(SIZES))

    def _write(self, returned):
        values = {self._named(name): kind for name, kind in self._scalars.items()}
        sums = {"total": returned} if returned else {}
        body = [f"{returned} total = 0;"] if returned else []
        nests = [self._loop([], values, sums, self._pick([1, 2, 2, 2, 3]))]
        while len(nests) < 3 and self._chance(0.25):
            nests.append(self._loop([], values, sums, self._pick([1, 2])))
        if self._chance(0.1):
            nests = [f"for (int t = 0; t < {self._size()}; t++) {{", *nests, "}"]
        body += nests + (["return total;"] if returned else [])

        pointer = " *restrict " if self._chance(0.15) else " *"
        inputs = [(f"{self._counter} ", size, f"size({k})") for k, size in enumerate(SIZES)]
        inputs += [(f"{kind} ", name, f"({kind})scalar()") for name, kind in self._scalars.items()]
        for k, (name, kind) in enumerate(self._arrays.items()):
            layout = f"sizeof({kind}), {int(kind in FLOATS)}"
            inputs.append((kind + pointer, name, f"array({k}, {layout})"))
        self._random.shuffle(inputs)
        self._declare(returned or "void", inputs, "\n".join(body))

    def _declare(self, returned, inputs, body):
        shared = setup = ""
        if self._home == "globals":
            for kind, name, value in inputs:
                if name not in self._arrays:
                    shared += f"extern {kind}{self._named(name)};\n"
                    setup += f"{self._named(name)} = {value}; "
            inputs = [each for each in inputs if each[1] in self._arrays]
        parameters = ", ".join(kind + name for kind, name, _ in inputs)
        arguments = ", ".join(value for _, _, value in inputs)
        if self._home == "struct":
            shared = f"struct {self.name} {{ {parameters.replace(',', ';')}; }};\n"
            parameters = f"const struct {self.name} *s"
            arguments = f"&(struct {self.name}){{{arguments}}}"
        signature = f"{returned} {self.name}({parameters})"
        self.definition = f"{shared.replace('extern ', '')}{signature} {{\n{body}\n}}\n"
        call = f"((__typeof__(&{self.name}))f)({arguments})"
        if returned != "void":
            call = f"{returned} r = {call}; keep(&r, sizeof r)"
        self.call = f"{shared}{signature};\nvoid call_{self.name}(void *f) {{ {setup}{call}; }}\n"

    def _header(self, counters):
        i, kind, size = "ijk"[len(counters)], self._counter, self._size()
        forms = [f"{kind} {i} = 0; {i} < {size}; {i}++"] * 10 + [
            f"{kind} {i} = 1; {i} + 1 < {size}; {i}++",
            f"{kind} {i} = 1; {i} <= {size}; ++{i}",
            f"{kind} {i} = 0; {i} != {size}; ++{i}",
            f"{kind} {i} = 0; {i} < {size}; {i} += {self._pick([2, 3, 4])}",
            f"{kind} {i} = {size}; {i} > 0; {i}--",
            f"{kind} {i} = {size}; {i}-- > 0;",
            f"long {i} = (long){size} - 1; {i} >= 0; {i} -= {self._pick([1, 1, 2])}",
            f"int {i} = 0; {i} < {self._pick([3, 4, 5, 8, 13])}; {i}++",
        ]
        if counters:
            outer = self._pick(counters)
            forms += [
                f"{kind} {i} = 0; {i} {self._pick(['<', '<='])} {outer}; {i}++",
                f"{kind} {i} = {outer}{self._pick(['', ' + 1'])}; {i} < {size}; {i}++",
            ]
        return i, f"for ({self._pick(forms)})"

    def _loop(self, counters, values, sums, depth):
        if depth == 1 and self._chance(0.07):
            return self._walk(counters, values)
        i, header = self._header(counters)
        counters, values, lines = [*counters, i], dict(values), []
        before = ""
        if depth == 1 and self._chance(0.05):
            kind = self._wide(self._any_type())
            delays = [self._local() for _ in range(self._pick([1, 1, 2, 3]))]
            before = "".join(f"{kind} {delay} = 0;\n" for delay in delays)
            values[delays[0]] = kind
        if depth > 1 and self._chance(0.4):
            kind, total = self._wide(self._arrays["a"]), self._local()
            lines.append(f"{kind} {total} = {self._pick(['0', self._element(counters)])};")
            lines.append(self._loop(counters, values, {total: kind}, depth - 1))
            values[total] = kind
            lines.append(f"{self._element(counters, 'a')} = {total};")
        elif depth > 1:
            lines += [self._statement(counters, values)] if self._chance(0.2) else []
            lines.append(self._loop(counters, values, sums, depth - 1))
            lines += [self._loop(counters, values, sums, 1)] if self._chance(0.1) else []
        else:
            lines += self._innermost(counters, values, sums)
        if before:
            sources = [*delays[1:], self._element(counters)]
            lines += [f"{delay} = {source};" for delay, source in zip(delays, sources, strict=True)]
        return f"{before}{header} {{\n" + "\n".join(lines) + "\n}"

    def _walk(self, counters, values):
        name, q = self._pick(list(self._arrays)), self._local()
        kind = self._arrays[name]
        start = f"&{self._element(counters, name)}" if counters else self._named(name)
        value = self._expression(self._wide(kind), counters, {**values, f"(*{q})": kind}, 2)
        test = f"{q} {self._pick(['<', '!='])} {q}_end"
        pointers = f"{kind} *{q} = {start}, *{q}_end = {q} + {self._size()}"
        return f"for ({pointers}; {test}; {q}++)\n*{q} = {value};"

    def _innermost(self, counters, values, sums):
        lines = []
        if self._chance(0.05):
            lines.append(f"if ({self._condition(counters, values)}) continue;")
        if self._chance(0.25):
            kind, name = self._wide(self._pick(list(self._arrays.values()))), self._local()
            lines.append(f"{kind} {name} = {self._expression(kind, counters, values, 2)};")
            values[name] = kind
        for total, kind in sums.items():
            term = self._expression(kind, counters, values, 2)
            forms = [f"{total} += {term};"] * 4 + [f"if ({term} > {total}) {total} = {term};"]
            lines.append(self._pick([*forms, f"{total} = {total} * 3 - {term};"]))
        for _ in range(self._pick([0, 0, 1] if sums else [1, 1, 1, 2, 3])):
            lines.append(self._statement(counters, values))
        return lines

    def _statement(self, counters, values, may_branch=True):
        if may_branch and self._chance(0.2):
            condition = self._condition(counters, values)
            arms = [self._statement(counters, values, False) for _ in range(self._pick([1, 2]))]
            return f"if ({condition}) " + " else ".join(arms)
        name = self._pick(["a", *self._arrays])
        value = self._expression(self._wide(self._arrays[name]), counters, values, 3)
        target = self._element(counters, name)
        return f"{target} {self._pick(['=', '=', '=', '+=', '-=', '*='])} {value};"

    def _element(self, counters, name=None):
        used = [i for i in counters if self._chance(0.85)] or counters[-1:]
        if self._chance(0.2):
            self._random.shuffle(used)
        index = None
        for i in used:
            shapes = [i] * 12 + [
                f"{i} + 1",
                f"{i} + 2",
                f"(long){i} - 1",
                f"(long){self._size()} - (long){i}",
            ]
            place = self._pick(shapes + ([f"2 * {i}"] if i == used[-1] else []))
            # Unsigned arithmetic would make a negative subscript a huge one.
            index = place if index is None else f"({index}) * {self._row_length()} + {place}"
        return f"{self._named(name or self._pick(list(self._arrays)))}[{index or 0}]"

    def _row_length(self):
        length = self._size() if self._chance(0.85) else "16"
        return f"(long){length}" if self._counter == "size_t" else length

    def _condition(self, counters, values, may_join=True):
        if may_join and self._chance(0.2):
            a, b = (self._condition(counters, values, False) for _ in range(2))
            return f"({a}) {self._pick(['&&', '||'])} ({b})"
        relation = self._pick(["<", ">", "<=", ">=", "==", "!="])
        if counters and self._chance(0.3):
            i = self._pick(counters)
            bound = self._pick([*(j for j in counters if j != i), "2", self._size()])
            return self._pick([f"{i} {relation} {bound}"] * 3 + [f"{i} % 2 == 0"])
        kind = self._wide(self._pick(list(self._arrays.values())))
        return f"{self._element(counters)} {relation} {self._expression(kind, counters, values, 1)}"

    def _expression(self, kind, counters, values, depth):
        if depth == 0 or self._chance(0.2):
            leaves = [self._element(counters) for _ in range(6)] + [*values, *counters[-1:]]
            number = self._pick(
                ["0.5", "2", "-1.25", "0.1"] if kind in FLOATS else ["1", "3", "10", "255"]
            )
            return f"({kind}){self._pick([*leaves, number])}"
        a, b = (self._expression(kind, counters, values, depth - 1) for _ in range(2))
        if self._chance(0.07):
            return f"({self._condition(counters, values, False)} ? {a} : {b})" if depth > 1 else a
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})"] * 5
        forms += [f"({a} < {b} ? {a} : {b})", f"({a} > {b} ? {a} : {b})", f"(-{a})"]
        if kind in FLOATS:
            f = "f" if kind == "float" else ""
            forms += [
                f"({a} / {b})",
                f"fabs{f}({a})",
                f"sqrt{f}(fabs{f}({a}))",
                f"({kind})(int){a}",
            ]
            return self._pick([*forms, f"sqrt{f}({a} * {a} + 1)"])
        divide, shift = self._pick("/%"), self._pick(["<<", ">>"])
        forms += [f"({a} {self._pick('&|^')} {b})"] * 2 + [f"(~{a})", f"({kind})({a} < {b})"]
        forms += [
            f"({a} {divide} {self._pick([2, 3, 7, 16, 100])})",
            f"({a} {divide} (({b} & 15) + 1))",
        ]
        forms += [f"({a} {shift} {self._pick([1, 3, 8])})", f"({a} {shift} ({b} & 7))"]
        return self._pick(forms + ([f"({kind})labs({a})"] if kind in SIGNED else []))


def library_source(kernels):
    return PRELUDE + "\n".join(kernel.definition for kernel in kernels)


def calls_source(kernels):
    """What trials.c is linked with."""
    rows = "".join(f'{{"{k.name}", {k.name}, call_{k.name}}},\n' for k in kernels)
    calls = "".join(kernel.call for kernel in kernels)
    return f'#include "trials.h"\n{calls}const struct kernel kernels[] = {{\n{rows}{{0}}}};\n'
