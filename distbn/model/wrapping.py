"""Breaking a long name, such as a survey question, into lines for a picture."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

_LONGEST_WORD = 40

# Chinese and Japanese have no spaces, and break after any character but not before punctuation.
_UNSPACED = r"\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_CLOSING = r"\u3001\u3002\u300d\u30fc\uff01\uff09\uff0c\uff1a\uff1b\uff1f,.:;!?)"
_LETTER = rf"[^ {_UNSPACED}]"
_UNBROKEN = re.compile(
    rf"(?:[{_UNSPACED}][{_CLOSING}]*"
    rf"|(?<!{_LETTER}){_LETTER}{{1,{_LONGEST_WORD}}}(?!{_LETTER})"
    rf"|{_LETTER}*?[_./-]"  # a part of a longer word
    rf"|{_LETTER}+| ) *"
)


def wrapped(text: str, line_length: int) -> str:
    paragraphs = re.sub(r"[\t\v\f\r]", " ", text).split("\n")
    return "\n".join(line for each in paragraphs for line in _lines(each, line_length))


def length_of(text: str) -> int:
    """In Latin letters."""
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def _lines(text: str, line_length: int) -> Iterator[str]:
    line = ""
    for piece in _UNBROKEN.findall(text):
        if line.strip() and length_of(line + piece.rstrip()) > line_length:
            yield line.rstrip()
            line = ""
        line += piece
    yield line.rstrip()
