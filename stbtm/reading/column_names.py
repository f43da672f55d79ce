"""What the words in a column's name mean, in the languages that posts are most often studied in."""

import re
import unicodedata
from functools import lru_cache

UNKNOWN = "unknown"

_WORDS = {
    "text": "text texte texto testo tekst teks metin txt content contents contenu contenido conteudo contenuto "
    "inhalt treść isi içerik body selftext message mensaje mensagem messaggio nachricht bericht pesan mesaj "
    "sentence utterance caption comment comentario commentaire kommentar komentar yorum "
    "текст сообщение κείμενο نص النص متن "
    "正文 内容 內容 文本 评论 本文 テキスト 내용 본문 ข้อความ",
    "post": "post tweet tuit toot skeet status msg beitrag publicación publicação postagem cuitan wpis пост "
    "твит تغريدة التغريدة 微博 推文 帖子 ツイート 投稿 트윗 게시물",
    "title": "title titel titre título titolo tytuł judul başlık headline überschrift заголовок عنوان العنوان "
    "标题 標題 タイトル 제목",
    "description": "description desc descripción descrição descrizione beschreibung описание 描述",
    "author": "author autor autora autorin autore auteur verfasser user usuario usuária utilisateur utente "
    "benutzer nutzer gebruiker användare użytkownik kullanıcı yazar pengguna penulis account cuenta conta "
    "compte konto akun handle screen sn nick nickname pseudo login sender absender poster creator owner "
    "tweeter writer reviewer commenter influencer "
    "автор пользователь χρήστης مستخدم المستخدم الكاتب کاربر 用户 用戶 作者 博主 发布者 昵称 账号 "
    "发布人 发帖人 评论者 评论人 ユーザー ユーザ 投稿者 アカウント 작성자 사용자 닉네임",
    # These publish posts, but the words have other uses too.
    "publisher": "channel kanal canal канал 频道 page outlet publisher speaker politician senator legislator "
    "member person who wer",
    "name": "name nom nome nombre naam nama nazwa adı имя اسم 名 名称 名前 이름",
    "id": "id sid mid uid identifier 编号",
    "time": "time date datetime timestamp stamp ts dt day hour epoch unix when datum zeit uhrzeit zeitpunkt "
    "fecha hora data heure ora tijd tid dato czas godzina tarih saat zaman tanggal waktu jam дата время "
    "ημερομηνία تاريخ التاريخ الوقت 时间 時間 日期 日時 日付 時刻 날짜 시간 일시 วันที่",
    "made": "created create creation published publish publication pub posted posting tweeted sent written "
    "erstellt erstellung veröffentlicht veröffentlichung creado creación publicado criado criação créé publié "
    "публикации создания النشر 发布 发表 创建 作成 작성",
    # Of a time that is not when the post was written.
    "handled": "harvest harvested collected collection scrape scraped crawl crawled retrieved fetched download "
    "downloaded accessed captured archived extracted extraction update updated modified edit edited deleted "
    "indexed import imported inserted ingested loaded export exported added saved coded labeled labelled "
    "annotated join joined registered registration signup birth birthday born dob since last start end expires "
    "abgerufen abruf erhebung geändert beigetreten descarga recolección registro coleta collecte inscription "
    "сбора регистрации 采集 抓取 爬取 更新 注册 取得 収集 登録 수집 가입",
    "profile": "profile profil perfil bio biography biografia biographie about followers follower 简介 粉丝 "
    "プロフィール 自己紹介",
    "derived": "translated translation übersetzung traducción traduction clean cleaned processed preprocessed "
    "normalized lemma lemmas lemmatized stemmed tokens tokenized summary snippet note notes 翻译",
    "category": "sentiment polarity emotion stance label class category topic theme code tag tags type kind "
    "group language lang locale party gender source client device app platform hashtag hashtags keyword "
    "keywords query search term subreddit forum community event brand company product team model file filename "
    "url urls link links domain image media location place city county state country region district zone "
    "timezone address mention mentions mentioned target coder annotator stimmung sprache partei thema "
    "kategorie quelle ort land sentimiento idioma partido tema categoría fuente país ciudad langue parti "
    "bahasa язык 情感 语言 来源 话题 位置 工具 言語",
    "retweet": "retweet rt repost reblog quote forward fwd retuit репост 转发 リツイート",
    "retweeted": "retweeted reposted reblogged quoted forwarded",
    "reply": "reply response antwort respuesta resposta réponse risposta balasan ответ 回复 返信 リプライ",
    "replied": "replied parent",
    "is": "is ist es é est flag 是否",
    "to": "to auf",
    "from": "from",
    "by": "by von por par",
    "lat": "lat latitude latitud latitudine breite breitengrad enlem lintang широта 纬度 緯度 위도",
    "lon": "lon lng long longitude longitud longitudine länge längengrad boylam bujur долгота 经度 経度 경도",
    "point": "geo gps coord coords coordinate coordinates koordinaten coordenadas point position 坐标",
    "": "the a of at on in am de del do da du di la le el s str full raw original display unique twitter "
    "meta info utc gmt local iso ms",
}
# Tools name columns so where a file has no header.
_NUMBERED = re.compile(r"(?i)(_?c|col|column|field|unnamed|var|v|x)?[\W_]*\d+")
_LONGEST = 40


def _plain(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


_MEANING = {
    _plain(spelling): meaning
    for meaning, words in _WORDS.items()
    for word in words.split()
    for spelling in (word, word.translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})))
}


@lru_cache(maxsize=4096)
def meanings(name: str) -> frozenset[str]:
    """The keys of `_WORDS` that the name's words have, and UNKNOWN for any other. A mere number has none."""
    if _NUMBERED.fullmatch(name):
        return frozenset()
    words = re.findall(r"[^\W\d_]+", _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[: 5 * _LONGEST])))
    found = [meaning for word in words for meaning in _compound(word[:_LONGEST]) or _within(word)]
    # A survey's columns are named by its questions, whose words tell nothing of what the answers look like.
    is_sentence = name.count(" ") > 3 and found.count(UNKNOWN) > 2
    return frozenset({UNKNOWN} if is_sentence else {*found} - {""} or {UNKNOWN})


@lru_cache(maxsize=4096)
def _compound(word: str) -> tuple[str, ...]:
    """The meanings of the known words that are run together in this one, if it has no others."""
    if word in _MEANING:
        return (_MEANING[word],)
    for cut in range(len(word) - 1, int(word.isascii()), -1):  # "said" is not "s", "a" and "id"
        # A last "s" makes a plural, and "retweets" are a count.
        if word[:cut] in _MEANING and word[cut:] != "s" and (rest := _compound(word[cut:])):
            return (_MEANING[word[:cut]], *rest)
    return ()


def _within(word: str) -> list[str]:
    """Short words turn up by chance, as "date" does in "candidate". A Chinese character counts as three letters."""
    return [UNKNOWN, *(m for known, m in _MEANING.items() if known in word and len(known.encode()) > 4)]
