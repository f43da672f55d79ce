import pandas as pd
import pytest

import stbtm

# A synthetic sentence, words of it that must stay, and stop words that must go.
SENTENCES = {
    "Spanish": ("La tormenta está en la playa y no hay electricidad", "tormenta playa", "la está en hay"),
    "French": ("Le métro est en grève et nous sommes dans la rue", "métro grève", "le est nous dans"),
    "German": ("Die Wahl war nicht knapp und wir sind müde", "wahl müde", "die war nicht und"),
    "Portuguese": ("O jogo de futebol não foi para nós", "jogo futebol", "de não foi para"),
    "Indonesian": (
        "Banjir yang besar di kota dan kami tidak bisa pulang",
        "banjir kota",
        "yang di dan tidak",
    ),
    "Turkish": ("Bu deprem çok büyük ve biz sokakta bekliyoruz", "deprem sokakta", "bu çok ve biz"),
    "Russian": ("Это был сильный снег и мы не работаем", "снег сильный", "это был мы не"),
    "Arabic": ("هطل المطر في المدينة من الصباح إلى المساء", "المطر المدينة", "في من إلى"),
    "Hindi": ("दिल्ली में बारिश हो रही है और सड़क पर पानी है", "दिल्ली बारिश", "में है और पर"),
    "Chinese": ("我们在北京的公园里看了比赛", "北京 公园 比赛", "我们 在 的 了"),
    "Traditional Chinese": ("我們這個週末沒有去醫院", "週末 醫院", "我們 這個 沒有"),
    "Informal Indonesian": ("kereta yg pagi gak datang kalo hujan", "kereta hujan", "yg gak kalo"),
    "Hindi in Latin letters": (
        "aaj baarish nahi hai aur sadak bhi khali hai",
        "baarish sadak",
        "nahi hai bhi",
    ),
    "Japanese": ("東京で大きな地震がありましたが電車は動いています", "東京 地震 電車", "で が は ます"),
    "Thai": ("วันนี้ฝนตกที่ตลาดและเราจะไปโรงเรียน", "ฝน ตลาด โรงเรียน", "ที่ และ เรา จะ"),
}


@pytest.fixture(scope="module")
def vocabulary():
    """Of one collection that mixes all these languages with more English."""
    texts = [sentence for sentence, _, _ in SENTENCES.values()] * 10 + [
        "the storm is over and we are safe"
    ] * 200
    model = stbtm.fit(pd.DataFrame({"text": texts}), topics=2, sweeps=1, keep_repeats=True)
    return set(model.fit.corpus.vocabulary.words)


@pytest.mark.parametrize("language", SENTENCES)
def test_real_words_stay_and_stop_words_go(vocabulary, language):
    _, words, stop_words = SENTENCES[language]
    assert set(words.split()) <= vocabulary
    assert not set(stop_words.split()) & vocabulary
