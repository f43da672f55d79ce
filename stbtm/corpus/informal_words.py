"""The grammar, shorthand and laughter of informal writing, where the published lists of stop words lack them.

They are spelled as the tokenizer gives them, so "kkkk" is "kk". Only the posts of a word's language lose it.
"""

_BY_LANGUAGE = {
    "ar": """اللي الي مش مو شو ايش إيش وش ليش ليه ايه إيه ده دي كده كدا كذا عشان علشان بس يعني احنا إحنا انت انتي
        انا انو إنو انه انها فيه مافي هيك هاد هاي وين فين لسه برضو كمان حتي الى اذا او هه""",
    "de": "hab habs nen ne nem nix grad mal halt eh gibts gehts ists isses sowas nich net is jetz naja",
    "el": """είναι ειναι ήταν είμαι είσαι είμαστε είστε έχω έχεις έχει έχουμε έχετε έχουν είχε κάνει κάνουν κάνω ότι
        αλλά γιατί όταν όπως όσο όμως ούτε ενώ αφού μέχρι χωρίς μετά πριν πάνω μέσα μόνο τώρα εδώ εκεί έτσι πολύ
        πολλά λίγο τόσο ακόμα πάντα ποτέ απλά όχι ναι κάτι κάθε τίποτα όλα όλοι όλο όλους άλλο άλλη άλλα εγώ εσύ
        εμείς αυτός αυτή αυτό αυτά αυτοί ένα ένας μία μπορεί πρέπει λέει είπε ρε δλδ τπτ χαχα χαχαχα""",
    "es": """pq xq porq tb tmb tambien pa pal xd ja jaja jajaj jajaja jajajaj jajajaja jajajajaja jeje jejeje
        asi aqui ahi mas ke pue pos osea vos sos bn ud uds""",
    "fr": """c'est c'était j'ai j'suis j'en j'étais j'avais t'as t'es y'a ya qu'il qu'ils qu'on qu'elle n'est n'a
        n'y n'ai d'un d'une d'être s'est s'il m'a l'a l'ai jsuis chui jsp pcq psk pk pq tt tjs tjrs bcp qd ds pr mm
        nn ca mdr ptdr ouais nan bah ben""",
    "hi in Latin letters": """hai hain hu hoon ho hota hoti hoga tha thi ka ki ke ko se mein mai pe ne bhi toh aur
        nahi nhi nahin kya kyu kyun kaise yeh ye woh wo koi kuch sab ab abhi jo kar karo karna karte kiya raha rahe
        rahi rha gaya liye mera meri mere mujhe tum tera aap hum apna apne bahut lekin agar yaar wala wale""",
    "id": """yg aja aj gak ga gk nggak ngga enggak engga kagak tdk tak kalo klo kl udah udh uda dah sdh blm belom
        gue gw gua lu lo elo aq sy km kmu ku mu nya dgn dg utk buat dr dri dlm pd krn karna jg juga tp tpi jd jdi lg
        lgi sm ama bgt banget sih si deh dong donk kok koq nih ni tuh tu kan lah loh lho yah ya iya yaa eh nah mah gitu
        gini gt kayak kek emang emg gimana gmn knp kenapa cuma cuman doang bs bisa mau pengen pake trs terus
        sampe skrg bkn jgn dll tau wkwk wkwkw wkwkwk wkwkwkwk""",
    "it": """cmq nn xke xché xchè perchè perche po sn cn qnd tt c'è c'era l'ho l'ha un'altra ahah ahahah vabbè boh""",
    "ja": """思う 言う 人 時 方 事 自分 感じ 感 的 気 やつ みんな あと わけ はず まま 笑 草 ww""",
    "ko": "ᄏᄏ ᄒᄒ ᅲᅲ ᅮᅮ 진짜 너무 그냥 근데 이거 그거 나는 내가 있는 하는 없는 같은",
    "ms": "yg je jer ni tu nak dah tak takde xde kat dekat dgn utk kalau pun lah la kan aku kau korang dorang sbb mcm",
    "nl": "ff wel ie da nie mss gwn idd egt m'n z'n zo'n",
    "pt": """vc vcs pq tb tbm tá ta tô to tava pra pro pras pros né ne aí ai mt mto muito msm td tds hj agr nao
        eh oq cmg ctg dps qnd qdo ngm nd kk rs rsrs gente ja so""",
    "ru": "че чё чо щас ща ваще вообще типа короче ну прям блин ахах ахаха хаха ток тож кст спс",
    "th": "ค่ะ คะ ครับ คับ นะ น่ะ จ้า จ้ะ อ่ะ อะ มั้ย ไหม เลย แบบ มัน กู มึง เค้า",
    "tl": """yung ung lang lng naman nman po opo ba pa na nga din rin daw raw kasi kase talaga tlga pala sana mo ko
        yan yun yon to di wag nyo niyo sya siya kayo tayo eh ha parang pag nung""",
    "tr": "bi bişey bişi şey ya yaa yani işte falan filan bole böyle öyle cok icin degil simdi tmm mi mı mu mü",
    "vi": "ko hok dc đc đk vs mn mng mik mk nhé nha nè ơi thui rùi",
    "zh": """回复 转发 没有 不是 现在 应该 真的 觉得 感觉 知道 一下 一点 有点 没 太 想 做 这种
        哈哈 嘅 咗 喺 啲 唔 係 佢 冇""",
}
INFORMAL = {language: frozenset(words.split()) for language, words in _BY_LANGUAGE.items()}
