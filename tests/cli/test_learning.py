from pathlib import Path

from qbd_desktop.features.teach.relearning import relearn
from tests.labelled import fill


def artists(answer):
    return [Path(hit["path"]).parent.name for hit in answer.lines[0]["results"]]


def test_teach_review_and_forget(qbd, scanned, music):
    yes, no = sorted(music.glob("*/*.flac"))[2:], music / "Aleksi" / "sad.ogg"
    (taught,) = qbd("teach", "zorblat", "--yes", *yes, "--no", no, "--json").lines
    assert (taught["source"], taught["examples"], taught["against"]) == ("taught", 2, 1)
    ranking = artists(qbd("search", "zorblat", "--limit", 0, "--json"))
    assert set(ranking[:8]) == {"muldjord", "sectoid"} and ranking[-1] == "Aleksi"
    (listed,) = qbd("words", "Zorblat", "--json").lines
    assert {track["path"]: track["answer"] for track in listed["tracks"]} == {
        **dict.fromkeys(map(str, yes), "yes"),
        str(no): "no",
    }
    unsure = {line["path"] for line in qbd("teach", "zorblat", "--unsure", 3, "--json").lines}
    assert len(unsure) == 3 and not unsure & {*map(str, yes), str(no)}
    assert "1 example taken back" in qbd("teach", "zorblat", "--forget", no).err
    qbd("teach", "zorblat", "--forget-all")
    assert qbd("words", "--json").lines == []


def test_a_bad_file_teaches_nothing(qbd, scanned, music):
    answer = qbd("teach", "zorblat", "--yes", music / "Aleksi" / "sad.ogg", music / "no.mp3")
    assert answer.status == 1 and "no.mp3 is not in the library" in answer.err
    assert qbd("words", "--json").lines == []


def test_import_note_and_evaluate_on_real_music(qbd, scanned, music, tmp_path):
    table = tmp_path / "captions.csv"
    rows = "muldjord,crunchy\nsectoid,crunchy\nAleksi,velvety\nBjork Onn,velvety\nNobody,odd"
    table.write_text(f"artist,caption\n{rows}")
    answer = qbd("import", table)
    assert "2 captions for 16 tracks" in answer.out and "line 6 (Nobody)" in answer.err
    assert {line["word"] for line in qbd("words", "--json").lines} == {"crunchy", "velvety"}

    *findings, identification = qbd("evaluate", "--json").lines
    areas = {(line["model"], line["features"]): line["roc_area"] for line in findings}
    assert areas["chance", ""] == 0.5 and identification["experiment"] == "artist identification"
    for features in ("dynamic MFCCs", "MFCCs with differences", "Penny"):
        assert {("RLSC", features), ("mixtures", features)} <= areas.keys()

    (noted,) = qbd("note", music / "Aleksi" / "sad.ogg", "--set", "ottilie liked", "--json").lines
    assert [text["text"] for text in noted["texts"]] == ["ottilie liked", "velvety"]
    assert artists(qbd("search", "ottilie liked", "--json")) == ["Aleksi"]


def test_evaluate_tells_audible_words_from_chance(qbd, library, tmp_path):
    fill(library, tmp_path / "music", lambda _, factors: {"genre": [f"Style {factors.argmax()}"]})
    relearn(library)
    lines = qbd("evaluate", "--quick", "--json").lines[:-1]
    chance, ours = (
        next(line for line in lines if line["model"] == name) for name in ("chance", "QBD's search")
    )
    assert (ours["tracks"], ours["words"]) == (240, 6)
    assert all(
        ours[name] > chance[name] + 0.3 for name in ("recall", "precision", "map", "roc_area")
    )


def test_evaluate_says_what_it_needs(qbd, library):
    answer = qbd("evaluate")
    assert answer.status == 1 and "nothing to evaluate" in answer.err
