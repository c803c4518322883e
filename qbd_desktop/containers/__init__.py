"""The one reader of container bytes: where a file's audio lies, and the raw items of its tag.

Each format has one walk over its parts. `layout` goes as far as it can in a damaged file, and
fingerprints rest on it. A `Container` refuses damage, and leaves the items that an edit does not
touch byte for byte, whereas mutagen would lose what it cannot decode.
"""
