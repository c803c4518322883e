"""The steps of resolving, in their order. Each takes a query and gives one."""

from dataclasses import replace

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve import examples, lyrics, names, other_words
from qbd_desktop.meaning.query.query import Query

_STEPS = (
    names.file_name,
    names.longer_filter_values,
    names.signs,
    other_words.own_words,
    examples.examples,
    names.quotations,
    # A title or a line may hold an artist's name, or else stand beside one.
    names.whole_runs,
    names.title_and_artist,
    lyrics.unquoted_lines,
    names.artists,
    names.whole_runs,
    lyrics.unquoted_lines,
    names.titles_within,
    names.parts_of_names,
    lyrics.line_filters,
    lyrics.sung_language,
    lyrics.subjects,
    other_words.other_words,
    names.several_artists,
    names.sounds_in_names,
)


def resolve(query: Query, context: SearchContext) -> Query:
    """Leaves no term of the kind "other"."""
    for step in _STEPS:
        query = step(query, context)
    first = {(term.name, term.sung): term for term in query.first}
    return replace(query, first=tuple(first.values()))
