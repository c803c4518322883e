"""Each format's tag as a list of raw items, so that an edit leaves all the others byte for byte.

Saving with mutagen would decode and encode every item again, and lose what it cannot decode.
"""
