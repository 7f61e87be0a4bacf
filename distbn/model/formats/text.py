"""What the text formats share."""

from distbn.errors import InputError


def decoded(content: bytes) -> str:
    """With every kind of line ending as a newline."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError("It is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_at(text: str, position: int) -> str:
    """For a message: the number and the start of the next line that has any text."""
    rest = text[position:].lstrip()
    number = text.count("\n", 0, len(text) - len(rest)) + 1
    shown = rest.partition("\n")[0][:60]
    return f"Line {number}, {shown!r},"
