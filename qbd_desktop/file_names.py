"""Names for the files that are made from tracks."""

import re

_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"/\\|?*]')  # what Windows and FAT drives refuse
_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|(com|lpt)\d)(?= *(\.|$))")  # no file on Windows
_MOST_NAME_BYTES = 150


def file_stem(text: str) -> str:
    name = _NOT_IN_NAMES.sub("_", " ".join(text.split()))
    name = name.encode(errors="ignore")[:_MOST_NAME_BYTES].decode(errors="ignore").strip(" .")
    return _DEVICE.sub(r"\1_", name) or "_"
