"""The words of tips and the names of places, drawn from the grammar in phrases.toml."""

import re
import tomllib
from importlib.resources import files
from random import Random

from placeguard.events import LabelName

_SYMBOL = re.compile(r"\{(\w+)\}")
_PORTUGUESE_SHARE = 0.15
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "asdfjkl")


class Writer:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        grammar = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
        self._english = grammar["any"] | grammar["en"]
        self._portuguese = grammar["any"] | grammar["pt"]

    def place_name(self, kind: str) -> str:
        return self._expand(f"{kind}_name", self._english)

    def tip(self, label: LabelName, kind: str) -> str:
        """Write a tip on a place of this kind."""
        rules = self._portuguese if self._random.random() < _PORTUGUESE_SHARE else self._english
        if label == "pollution" and self._random.random() < 0.5:
            return " ".join(self._mash() for _ in range(self._random.randint(1, 3)))
        text = self._expand(label, rules | {"remark": rules[kind]})
        style = self._random.random()
        if style < 0.1:
            return text.lower().rstrip(".")
        return text.upper() if style > (0.99 if label == "non_spam" else 0.88) else text

    def near_duplicate(self, text: str) -> str:
        """Change a text as little as a spammer does to get past a check for exact copies."""
        return self._expand("retouched", self._english).replace("TEXT", text)

    def _mash(self) -> str:
        row = self._random.choice(_KEYBOARD_ROWS)
        return "".join(self._random.choices(row, k=self._random.randint(5, 14)))

    def _expand(self, symbol: str, rules: dict[str, list[str]]) -> str:
        template = self._random.choice(rules[symbol])
        return _SYMBOL.sub(lambda inner: self._expand(inner[1], rules), template)
