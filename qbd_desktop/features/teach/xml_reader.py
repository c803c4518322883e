"""Reading other programs' XML in one pass. Unlike ElementTree, expat gives line numbers."""

from collections.abc import Iterable
from xml.parsers import expat

from qbd_desktop.errors import QbdError

MOST_DEPTH = 200
_MOST_VALUE_BYTES = 10_000_000


class XmlReader:
    """Its errors complete "Cannot import FILE: …"."""

    def __init__(self) -> None:
        self.parts: list[str] = []  # of the text so far
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.parts.append
        # Either can make gigabytes of a few lines.
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, tag: str) -> None:
        raise NotImplementedError

    def read(self, chunks: Iterable[bytes] | Iterable[str]) -> None:
        fed = 0
        try:
            for chunk in chunks:
                self._parser.Parse(chunk)
                fed += len(chunk)
                held = fed - self._parser.CurrentByteIndex + sum(map(len, self.parts))
                if held > _MOST_VALUE_BYTES:
                    raise QbdError(f"line {self.line} has a value of over the limit of 10 MB")
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            if reason in (
                expat.errors.XML_ERROR_NO_ELEMENTS,
                expat.errors.XML_ERROR_UNCLOSED_TOKEN,
            ):
                reason = "it ends too soon"
            raise QbdError(f"its XML is broken on line {error.lineno} ({reason})") from error
        except (LookupError, ValueError) as error:
            if (
                self._parser.ErrorCode
                != expat.errors.codes[expat.errors.XML_ERROR_UNKNOWN_ENCODING]
            ):
                raise
            raise QbdError(
                "its XML is in an encoding that is not read. Save it as UTF-8"
            ) from error

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def take_text(self) -> str:
        """What has come since this was last called."""
        text = "".join(self.parts).strip()
        self.parts.clear()
        return text

    def check_depth(self, depth: int) -> None:
        if depth > MOST_DEPTH:
            raise QbdError(f"its XML is nested deeper than the limit of {MOST_DEPTH} levels")

    def _refuse(self, *declared: object) -> None:
        raise QbdError("its XML declares entities or defaults, which no list of tracks needs")
