"""Draws expressions from the grammar."""

import re

from support.random_specs import grammar

_HOLE = re.compile(r"<(\w+|@)((?: \w:\w+)*)>")
_PLAIN = ("int", "float", "str", "bool")


class Expressions:
    def __init__(self, chance):
        self.chance = chance
        self.rules = {type_: list(rules) for type_, rules in grammar.RULES.items()}
        self.calls = {type_: [] for type_ in grammar.RULES}
        """More rules, for the functions that the spec has so far."""

    def new_name(self, taken):
        free = [name for name in grammar.NAMES if name not in taken]
        return self.chance.choice(free or [f"v{len(taken)}"])

    def draw(self, type_, depth, variables, quoted=False):
        """`variables` has the type of each name, or of each column of a named row."""
        chance = self.chance
        own = [name for name, other in variables.items() if other == type_]
        if depth <= 0 or chance.random() < 0.15:
            if own and chance.random() < 0.7:
                return chance.choice(own)
            reads = self._reads(type_, variables)
            return chance.choice(
                reads if reads and chance.random() < 0.7 else grammar.LEAVES[type_]
            )
        general = grammar.FOR_ANY_TYPE + (grammar.FOR_PLAIN_TYPES if type_ in _PLAIN else [])
        rules = self.rules[type_]
        if chance.random() < 0.2 and type_ not in ("nested", "estimate"):
            rules = general
        elif chance.random() < 0.2 and self.calls[type_]:
            rules = self.calls[type_]
        rule = chance.choice([rule for rule in rules if not (quoted and '"' in rule)])
        return self.fill(rule.replace("<T>", f"<{type_}>"), depth - 1, variables, quoted)

    def fill(self, rule, depth, variables, quoted=False):
        names = {}
        for letter in dict.fromkeys(re.findall(r"\$(\w)", rule)):
            # A variable may hide another, unless the rule repeats text that could use that.
            names[letter] = self.new_name([*names.values(), *(variables if "<@>" in rule else ())])
        outer = {name: type_ for name, type_ in variables.items() if name not in names.values()}
        drawn, keys = [], []

        def hole(match):
            type_ = match[1]
            if type_ == "@":
                return drawn[0]
            if type_ == "key":
                keys.append(self.chance.choice(grammar.KEYS))
            if type_ in ("key", "same"):
                type_ = keys[-1]
            elif type_ == "list":
                type_ = self.chance.choice(grammar.LISTS)
            bound = {names[pair[0]]: pair[2:] for pair in match[2].split()}
            seen = outer | bound
            drawn.append(self.draw(type_, depth, seen, quoted or '"' in rule))
            return f"({drawn[-1]})" if drawn[-1].startswith("-") else drawn[-1]

        return _HOLE.sub(hole, re.sub(r"\$(\w)", lambda match: names[match[1]], rule))

    def _reads(self, type_, variables):
        """The fields of the variables, so that most of a loop's body depends on its item."""
        plain = (re.fullmatch(r"<(\w+)>(\.[\w.]+)", rule) for rule in self.rules[type_])
        return [
            name + match[2]
            for match in filter(None, plain)
            for name, other in variables.items()
            if other == match[1]
        ]
