"""The rules for writing to the store, checked against the source and the schema."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

import qbd_desktop
from qbd_desktop.library.store.recordings import attached_tables

SOURCE = Path(qbd_desktop.__file__).parent
WRITE = re.compile(r"\b(INTO|DELETE FROM|UPDATE(?: OR [A-Z]+)?)\s+([a-z_]+|\{)(\S*\s*\(?)")
# They refer to recordings, are older than the rule, and hold nothing that an heir should copy.
NOT_ATTACHED = """tracks figures excerpt_scores found_sections compared likenesses lyrics
    subjects playlist_entries history"""


def writes_in(path):
    """The verb, the table ("{" if it is computed) and what follows, for each statement."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            parts = [part.value if isinstance(part, ast.Constant) else "{}" for part in node.values]
            yield from WRITE.findall("".join(parts))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from WRITE.findall(node.value)


@pytest.fixture(scope="module")
def writes():
    paths = SOURCE.rglob("*.py")
    return [(p.relative_to(SOURCE).as_posix(), *write) for p in paths for write in writes_in(p)]


def test_one_module_writes_each_table(writes):
    writers = defaultdict(set)
    for module, _, table, _ in writes:
        writers[table].add(module)
    assert writers["tracks"] == {"library/store/tracks.py"}
    assert writers["{"] == {"library/store/recordings.py"}  # it copies whatever is attached
    assert {table: modules for table, modules in writers.items() if len(modules) > 1} == {}


def test_inserts_name_their_columns(writes):
    inserts = [write for write in writes if write[1] == "INTO"]
    assert inserts and [write for write in inserts if not write[3].endswith("(")] == []


def test_a_table_about_recordings_says_whether_people_made_it(library):
    """ON DELETE RESTRICT if they did, and CASCADE if it can be computed again."""
    query = """SELECT name FROM sqlite_master, pragma_foreign_key_list(name)
        WHERE sqlite_master.type = 'table' AND "table" = 'recordings' AND on_delete != 'CASCADE'"""
    with library.store.reading() as db:
        tables, attached = {name for (name,) in db.execute(query)}, attached_tables(db)
    assert "notes" in attached and tables - set(NOT_ATTACHED.split()) == set(attached)


def test_a_change_to_any_column_or_tag_of_a_track_reaches_the_catalog(scanned):
    with scanned.store.reading() as db:
        columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info('tracks')")]
    for column in set(columns) - {"id", "turn"}:
        before = scanned.catalog()
        with scanned.store.writing() as db:
            db.execute(f'UPDATE tracks SET "{column}" = "{column}" WHERE id = 1')
        assert scanned.catalog().revision > before.revision, column
    before = scanned.catalog()
    with scanned.store.writing() as db:
        db.execute("UPDATE track_fields SET fields = '{}' WHERE track_id = 1")
    assert scanned.catalog().tags_memo is not before.tags_memo
