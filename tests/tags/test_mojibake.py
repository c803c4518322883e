"""A garbled value is repaired rightly or left alone, on made-up albums of well-known names."""

import random
from collections import Counter

import pytest
from mutagen.id3 import COMM, ID3

from qbd_desktop.tags.mojibake import repairs
from tests.features.tag.test_edits import listed
from tests.tags.samples import frame, mp3_with

# By language and the code pages that it is written in.
_NAMES = {
    ("fr", "cp1252"): """
        Déjà Vu | Voilà | Été indien | La Bohème | Les Champs-Élysées | Ça plane pour moi |
        À la claire fontaine | Le cœur volcan | Mylène Farmer | Françoise Hardy |
        Hôtel de la plage | Où es-tu | Noël blanc | L’été où j’ai grandi | Beyoncé |
        Café del Mar
    """,
    ("de", "cp1252"): """
        Die Ärzte | Über den Wolken | Männer | Herbert Grönemeyer | Straße nach Süden |
        Für Elise | Schöne Müllerin | Größe | Einstürzende Neubauten | Träumerei | Motörhead |
        Götterdämmerung
    """,
    ("es", "cp1252"): """
        Corazón partío | Mañana | ¿Dónde estás? | Bésame mucho | Canción del mariachi |
        Él y ella | Niña | ¡Ay, amor! | José González | Adiós Nonino
    """,
    ("pt", "cp1252"): """
        Águas de Março | João Gilberto | Coração | Não chore mais | Construção | É proibido |
        AÇÃO | Você | Irmãos | Canções à noite
    """,
    ("nordic", "cp1252"): """
        Björk | Sigur Rós | Ágætis byrjun | Það þýðir | Röyksopp | Blåbærsyltetøy | Hääyö |
        Søren på øya | Jóga | Vår bästa tid | Hyvää yötä | Þú
    """,
    ("en", "cp1252"): """
        Don’t Go | It’s Over – Live | “Heroes” | Rock ’n’ Roll | Wait… | © 1999 Night Records |
        9½ Weeks | Nº 5 | £20 Blues | Live – Part 2
    """,
    ("ru", "cp1251 koi8_r"): """
        Кино | Группа крови | Аквариум | Город золотой | Вечер на реке | Звезда по имени Солнце
        | ДДТ | Осень | Ёлка | Я свободен | Алла Пугачёва | Миллион алых роз | Ночь | Чайф |
        Всё идёт по плану | Ты | Любэ | Конь | Земфира | Хочешь?
    """,
    ("uk", "cp1251"): """
        Океан Ельзи | Їхали козаки | Обійми | Червона рута | Без бою | Ніч яка місячна | Скрябін
        | Старі фотографії | Я не здамся | Відпусти
    """,
    ("el", "cp1253 iso8859_7"): """
        Μίκης Θεοδωράκης | Το περιγιάλι | Άρνηση | Τα παιδιά του Πειραιά | Χάρις Αλεξίου | Αγάπη
        | Ζορμπάς | Συννεφιασμένη Κυριακή | Όλα σε θυμίζουν | Νύχτα | ΕΛΛΑΔΑ | Φως | Έλα |
        Η θάλασσα
    """,
    ("zh", "gbk"): """
        邓丽君 | 月亮代表我的心 | 甜蜜蜜 | 王菲 | 红豆 | 周杰伦 | 七里香 | 晴天 |
        海阔天空 | 朋友 | 童话 | 后来 | 夜曲 | 刘德华 | 忘情水 | 青花瓷 | 东风破 |
        我 | 一无所有 | 茉莉花 | 黑白灰 | 春天里 | 雨 | 陈奕迅 | 十年 |
        爱 (Live) | 第3乐章
    """,
    ("tw", "big5 gbk"): """
        周杰倫 | 七里香 | 鄧麗君 | 月亮代表我的心 | 張學友 | 吻別 | 五月天 | 倔強 |
        蔡依林 | 聽海 | 夜來香 | 望春風 | 愛 | 小幸運 | 溫柔 | 許願 | 天空 | 成功
    """,
    ("ja", "cp932 euc_jp"): """
        宇多田ヒカル | 夜明けの東京 | さくら | 上を向いて歩こう | 川の流れのように |
        美空ひばり | 初恋 | 花 | 津軽海峡冬景色 | ルビーの指環 | 東京事変 | 群青日和 |
        椎名林檎 | ソラニン | 海 | 春よ、来い | 坂本龍一 | 戦場のメリークリスマス | 表参道
        | 第九 | 雪の華
    """,
    ("ko", "cp949"): """
        사랑해요 | 봄날 | 아리랑 | 조용필 | 돌아와요 부산항에 | 아이유 | 좋은 날 |
        밤편지 | 김광석 | 서른 즈음에 | 비 | 강남스타일 | 눈의 꽃 | 너를 위해 |
        이문세 | 꿈 | 그대에게 | 사랑 (Live)
    """,
}
NAMES = {key: [name.strip() for name in names.split("|")] for key, names in _NAMES.items()}
WESTERN = [name for (_, pages), names in NAMES.items() if pages == "cp1252" for name in names]
WESTERN += ["Ääää", "À ½", "ÆØÅ", "Às vezes", "Él", "Ça"]


def misread(names, encoding):
    """The right text of each value, for the names that the encoding can hold."""
    held = (name for name in names if name.encode(encoding, "ignore").decode(encoding) == name)
    return {name.encode(encoding).decode("latin-1"): name for name in held}


@pytest.mark.parametrize(("language", "pages"), NAMES)
def test_no_repair_is_wrong_and_most_albums_are_repaired(language, pages):
    draw, names, tally = random.Random(0), NAMES[language, pages], Counter()
    assert not repairs(names)
    for encoding in (pages.replace("cp1252", "") + " utf-8").split():
        for size in (1, 2, 3, 5, 8) * 6:
            garbled = misread(draw.sample(names, size), encoding)
            found = repairs([*garbled, *draw.sample(WESTERN, 2)], common=[*garbled][:1])
            assert found.items() <= garbled.items()
            if encoding in (pages.split()[0], "utf-8"):
                tally.update(value in found for value in garbled)
    assert tally[True] >= 0.8 * tally.total()


def test_no_repair_is_wrong_where_an_album_mixes_code_pages():
    draw, pages = random.Random(0), [key for key in NAMES if key[1] != "cp1252"]
    for _ in range(300):
        garbled = {}
        for key, size in zip(draw.sample(pages, 2), (6, 1), strict=True):
            garbled |= misread(draw.sample(NAMES[key], size), key[1].split()[0])
        assert repairs(garbled).items() <= garbled.items()


@pytest.mark.parametrize(
    ("language", "page", "name", "its_page"),
    [
        ("ko", "cp949", "红豆", "gbk"),
        ("ko", "cp949", "邓丽君", "gbk"),
        ("uk", "cp1251", "夜曲", "gbk"),
        ("tw", "big5", "黑白灰", "gbk"),
        ("el", "cp1253", "Небо", "cp1251"),
    ],
)
def test_a_short_name_in_another_code_page_than_its_album_is_left(language, page, name, its_page):
    names = next(names for key, names in NAMES.items() if key[0] == language)
    garbled = misread(names[:8], page)
    found = repairs(garbled | misread([name], its_page), common=[*garbled][:1])
    assert found.items() <= garbled.items()


@pytest.mark.parametrize("value", ["Ð»Ð»", "VoilÃ", "Ð¡Ð¼ÐµÑ"])
def test_what_is_ambiguous_or_cut_short_is_left(value):
    assert not repairs([value])


def album(folder, encoding, *titles):
    for number, title in enumerate(titles):
        values = {b"TIT2": title, b"TALB": titles[0]}
        frames = [frame(name, b"\0" + text.encode(encoding)) for name, text in values.items()]
        mp3_with(folder, frames).rename(folder / f"{encoding}-{number}.mp3")
    return titles


def test_each_album_of_a_folder_has_its_own_encoding_and_keeps_every_letter(qbd, library, tmp_path):
    (folder := tmp_path / "music").mkdir()
    titles = album(folder, "utf-8", "Déjà Vu", "Voilà", "Смех")
    titles += album(folder, "gbk", "我们都在海边", "谢谢", "你")
    titles += album(folder, "cp949", "돌아와요 부산항에", "봄날")
    titles += album(folder, "cp1251", "Группа крови", "Осень…")
    listed(library, folder)
    assert qbd("garbled", "--apply").status == 0
    assert {track.title for track in library.catalog().tracks} == set(titles)


def test_a_compilation_may_have_an_encoding_for_each_artist(qbd, library, tmp_path):
    (folder := tmp_path / "music").mkdir()
    names = {"cp1251": ("Аквариум", "Город золотой"), "cp1253": ("Χάρις Αλεξίου", "Νύχτα")}
    names |= {"gbk": ("邓丽君", "月亮代表我的心"), "cp949": ("조용필", "돌아와요 부산항에")}
    for encoding, texts in names.items():
        pairs = zip((b"TALB", b"TPE1", b"TIT2"), ("World Hits", *texts), strict=True)
        frames = [frame(name, b"\0" + text.encode(encoding)) for name, text in pairs]
        mp3_with(folder, frames).rename(folder / f"{encoding}.mp3")
    listed(library, folder)
    assert qbd("garbled", "--apply").status == 0
    assert {(t.artist, t.title) for t in library.catalog().tracks} == set(names.values())


@pytest.mark.parametrize("english", ["Fine", "Ð¡Ð»Ð¾Ð²Ð°"])
def test_comments_in_two_languages_stay_apart(qbd, library, tmp_path, english):
    (folder := tmp_path / "music").mkdir()
    tags = ID3(path := mp3_with(folder, [frame(b"TIT2", b"\0" + "Déjà Vu".encode())]))
    tags.add(COMM(0, "eng", "", [english]))
    tags.add(COMM(0, "rus", "", ["Слова".encode().decode("latin-1")]))
    tags.save(v2_version=3)
    listed(library, folder)
    assert qbd("garbled", "--apply").status == 0
    assert str(ID3(path)["TIT2"]) == "Déjà Vu"
    assert sorted(comment.lang for comment in ID3(path).getall("COMM")) == ["eng", "rus"]
