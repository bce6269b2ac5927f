"""Ways in which spammers hide their words. Each is a function of the plain text."""

# ruff: noqa: RUF001

import re

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def swapped(plain, odd):
    return lambda text: text.translate(str.maketrans(plain, odd))


def shifted(small_a, capital_a):
    """Letters from another of Unicode's Latin alphabets."""
    table = {ord("a") + n: small_a + n for n in range(26)}
    return lambda text: text.translate(table | {ord("A") + n: capital_a + n for n in range(26)})


def spread(separator, shortest=1):
    pattern = re.compile(rf"[^\W\d]{{{shortest},}}")
    return lambda text: pattern.sub(lambda word: separator.join(word[0]), text)


def spelled_out(text, at=" at ", dot=" dot "):
    text = re.sub(r"(?<=\w)\.(?=[a-z])", dot, text.replace("@", at))
    return re.sub(
        r"\d[\d -]{6,}\d",
        lambda phone: " ".join(DIGITS[int(d)] for d in phone[0] if d.isdigit()),
        text,
    )


# After these, the words are exactly those of the plain text.
LOSSLESS = {
    "cyrillic": swapped("aeopcxyiABEKMHOPCT", "аеорсхуіАВЕКМНОРСТ"),
    "greek": swapped("oaviOABEHIKMNPT", "οανιΟΑΒΕΗΙΚΜΝΡΤ"),
    "accents": swapped("aeiouc", "äéîõüç"),
    "full width": lambda text: "".join(
        chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text
    ),
    "bold": shifted(0x1D41A, 0x1D400),
    "circled": shifted(0x24D0, 0x24B6),
    "squared": shifted(0x1F170, 0x1F170),
    "small capitals": swapped("abcdeghiklmnoprtuvwy", "ᴀʙᴄᴅᴇɢʜɪᴋʟᴍɴᴏᴘʀᴛᴜᴠᴡʏ"),
    "zero-width spaces": "\u200b".join,
    "zero-width joiners": "\u200d".join,
    "soft hyphens": spread("\u00ad"),
    "struck through": "\u0336".join,
    "capitals": str.upper,
}
DISGUISES = LOSSLESS | {
    "every character spaced": " ".join,
    "words spaced": lambda text: "  ".join(" ".join(word) for word in text.split()),
    "spaced with no gaps": lambda text: " ".join(text.replace(" ", "")),
    "long words spaced": spread(" ", 4),
    "letters spaced": spread(" "),
    "dotted": spread(".", 3),
    "dashed": spread("-", 3),
    "underscored": spread("_", 3),
    "starred": spread("*", 3),
    "light leet": swapped("eo", "30"),
    "vowel leet": swapped("aeio", "4310"),
    "heavy leet": swapped("aeiostAEIOST", "431057431057"),
    "symbol leet": swapped("asi", "@$!"),
    "spelled out": spelled_out,
    "bracketed": lambda text: spelled_out(text, " [at] ", " (dot) "),
    "leet, cyrillic and zero-width": lambda text: "\u200b".join(swapped("eoac", "30ас")(text)),
}
