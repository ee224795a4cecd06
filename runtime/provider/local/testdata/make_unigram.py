"""Writes unigram.json: the tokens that Hugging Face's tokenizers gives a few texts.

pip install 'tokenizers<1' huggingface_hub
python make_unigram.py
"""

import json
from importlib.metadata import version
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS = [
    "",
    " \t\r\n",
    "We couldn't go on Friday, so I booked the 9:45 ferry ($12.50) for Sunday!",
    'func (l *Log) Get(k string) {\r\n\treturn l.m["a\\b"],[1] }',
    "Die Straßenbahnhaltestelle liegt gegenüber der Bäckerei, nicht wahr?",
    "¿Dónde dejé las llaves? L'été dernier, nous étions à Besançon. Não sei.",
    "Zażółć gęślą jaźń. Příliš žluťoučký kůň. İstanbul'da yağmur yağıyor.",
    "Tôi sống ở Hà Nội. To\u0302i so\u0302\u0301ng o\u031b\u0309 Ha\u0300.",
    "Память агента хранится в журнале. Їжак ще спить. Η μνήμη μένει στο αρχείο.",
    "上个月我从北京搬到了上海，房租是３５００元。我們週末去爬山！",
    "ログはすべてのできごとを記録します。ｶﾞｲﾄﾞﾌﾞｯｸ、㍿、か\u3099",
    "기억은 로그에 남는다. \u1112\u1161\u11ab\u1100\u1173\u11af ㅋㅋ",
    "الذاكرةُ محفوظة في السجل ﷺ ﻻ. می\u200cخواهم بروم. הזִכָּרוֹן נשמר ביומן.",
    "स्मृति सुरक्षित है, क़िला ज़रूर देखें। আমি ঢাকায় থাকি। நான் சென்னையில் இருக்கிறேன்.",
    "ฉันทำงานที่กรุงเทพและดื่มน้ำทุกวัน ខ្ញុំរស់នៅភ្នំពេញ ကျွန်တော် ရန်ကုန်မှာ နေတယ်",
    "მე თბილისში ვცხოვრობ. Ես ապրում եմ Երևանում։ አዲስ አበባ እኖራለሁ።",
    "ship it 🚀 👩\u200d💻 ❤\ufe0f 🇩🇪 “quoted” — ½ ² ™ ﬁnal Ⅳ … ²\u0301 ´",
    "a\x00b\x0bc\x7fd\x85e\u00adf\u200bg\ufffdh\ue000\ue001i\u00a0j\u2028k\u3000l",
    "▁marks▁▁in ▁ text \U00020000\U00020001 \U00013000",
    "a" * 200,
    "日志记录了每一件事情，" * 40,
]


def main() -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    rows = [{"text": text, "tokens": tokenizer.encode(text).ids} for text in TEXTS]
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    Path(__file__).with_name("unigram.json").write_text(
        f'{{"made_with":{{"tokenizers":"{version("tokenizers")}"}},\n'
        f'"texts":[\n{lines}]}}\n'
    )


if __name__ == "__main__":
    main()
