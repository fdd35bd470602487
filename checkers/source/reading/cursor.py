"""Finds where tokens are. libcst's own position provider costs more than its parser."""

import re

_CLOSERS = re.compile(r"(?:(?:[\s,:(\[{*/\\]|#.*+)*+[)\]}])*+")
_BETWEEN_STATEMENTS = re.compile(r"(?:[\s,:;)\]}\\]|#.*+|(?:else|finally)\b)*+")
_COMMENT = re.compile(r"#.*")


class TokenCursor:
    """Moves through the text as its tokens are met in order.

    Every string is sought, so a `#` that is passed on the way to a token starts a comment.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.comments: list[int] = []

    def token(self, token: str) -> int:
        text = self.text
        while (found := text.find(token, self.at)) >= 0:
            if (mark := text.find("#", self.at, found)) < 0:
                self.at = found + len(token)
                return found
            self.comments.append(mark)
            self.at = text.find("\n", mark) + 1 or len(text)
        return self.at

    def word(self, word: str) -> int:
        """As `token`, but not within a keyword, as `i` is within `if`."""
        text = self.text
        while True:
            found = self.token(word)
            before = found > 0 and text[found - 1].isalpha()
            if found == self.at or not (before or text[self.at : self.at + 1].isalpha()):
                return found

    def quoted(self, piece: str) -> int:
        """Seek a piece of the inside of a string, where `#` is only a character."""
        if (found := self.text.find(piece, self.at)) < 0:
            return self.at
        self.at = found + len(piece)
        return found

    def end_of_statement(self) -> int:
        """Move past the brackets that follow a statement's last token."""
        return self._pass(_CLOSERS)

    def next_code(self) -> int:
        return self._pass(_BETWEEN_STATEMENTS)

    def _pass(self, pattern: re.Pattern[str]) -> int:
        if passed := pattern.match(self.text, self.at):
            if "#" in passed[0]:
                self.comments += (c.start() for c in _COMMENT.finditer(self.text, *passed.span()))
            self.at = passed.end()
        return self.at

    def finish(self) -> list[int]:
        return self.comments + [found.start() for found in _COMMENT.finditer(self.text, self.at)]
