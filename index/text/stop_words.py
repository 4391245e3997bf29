"""Stop words: our own list for English, and Whoosh's lists without their nouns for the rest.

A stop word cannot be searched for, so a word stays off the list if it is also an everyday noun.
Its other, frequent use then costs little, because a word that most documents have weighs little.
"""

from functools import cache

from index.text.words import lower_case

_MISSING = {
    "ar": """في من إلى الى على عن مع أن ان إن أو او ثم لكن لا لم لن قد ما ماذا متى أين اين كيف كم
        لماذا هل أي اي هو هي هم هذا هذه ذلك تلك الذي التي الذين كان كانت يكون تم كما حتى عند عندما
        بين بعد قبل خلال حيث إذا كل بعض به بها له لها فيه فيها منه منها عليه عليها أنه أنها وفي
        ومن وهو وهي وقد وكان""",
    "da": "én",
    "de": "beim seit sowie wann warum wem wen wer wessen wieso woher wohin worden wurde wurden",
    "es": """cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde quién quiénes ésa ése ésta
        éstas éste éstos""",
    "fr": """a ceci cela cet cette combien comment dès elles ils les là où pourquoi quand quel
        quelle quelles quels quoi""",
    "hi": """का की के को में से ने और या है हैं था थी थे हो हुआ हुई हुए यह वह ये वे इस उस इन उन जो जिस कि भी
        ही तो लिए द्वारा गया गई गए किया क्या कौन किस किसने किसे किसके कब कहाँ कहां क्यों कैसे कितना कितने
        कितनी एक नहीं""",
    "it": "é perchè",
    "nl": "één vóór",
    "no": "én òg",
    "pt": "é têm",
    "ru": "какие каким каких каков какова какое каком какую кем почему сколько",
    "tr": "bir hangi hangisi kimdir kimin nedir neydi olan olarak tarafından",
}
"""Function words that Whoosh lacks: question words, other accents, and all of two languages'."""
_SHORT_LISTS = ("ar", "hi", "tr")  # These lack too many words to keep them out of key phrases.

_MOSTLY_NOUNS = {
    "es": "estado estados estada estadas sentido sentidos",
    "fr": "aura auras avions fût étés",
    "hu": "cikk cikkek cikkeket",
    "nl": "wezen",
}
_ALSO_NOUNS = {
    "da": "have mod",
    "de": "waren weg würde",
    "es": "era eras este haya hayas sobre",
    "fr": "as est eu sommes son ton été",
    "hu": "fel",
    "it": "dei era faccia fosse fossi sei",
    "nl": "haar meer waren was wil",
    "no": "dykk mot ved vår",
    "pt": "era eu são",
    "ru": "том три два",
    "sv": "mina vara vår",
}
"""Nouns, names and numbers that are more often a verb form or a particle."""


_ALSO_ENGLISH = frozenset(
    """ad al alt altos ante ben bin bis com con dans die dig dit dog door dove end era fel fora ham
    hat hem jo ll man med men met min mine mod net os pa par pour sea sin son sons sue ten tu uns
    ve var war ya""".split()  # noqa: SIM905
)
"""Other languages' function words that English prose and code use too."""


def comparable(token: str, code: str) -> str:
    """Return the token as stop lists spell it. Accents stay, since `maïs` is not `mais`."""
    word = lower_case(token).casefold().replace("\u00ad", "").replace("ё", "е")
    # Lower-casing does not know which of Turkish's two kinds of i a capital stands for.
    return word.replace("ı", "i").replace("\u0307", "") if code == "tr" else word


@cache
def function_words(code: str) -> frozenset[str]:
    """Return the words that neither open nor close a key phrase."""
    listed = _listed_words(code)
    return listed if listed and code not in _SHORT_LISTS else listed | vague_words(code)


@cache
def vague_words(code: str) -> frozenset[str]:
    """Return the words that name no subject by themselves, from Stopwords ISO.

    Its lists are long, and hold nouns such as `trabajo`, so their words stay in the index.
    """
    from stopwordsiso import stopwords

    return _words(" ".join(word for word in stopwords(code) if " " not in word), code)


def _listed_words(code: str) -> frozenset[str]:
    from whoosh.lang.stopwords import stoplists

    listed = " ".join(stoplists.get(code, ()))
    if code == "hu":  # Whoosh's list was decoded with the wrong code page.
        listed = listed.replace("õ", "ő")
    nouns = _words(_MOSTLY_NOUNS.get(code, ""), code)
    return _words(f"{listed} {_MISSING.get(code, '')}", code) - nouns


@cache
def stop_words(code: str) -> frozenset[str]:
    """Return the words that are not indexed."""
    return _listed_words(code) - _words(_ALSO_NOUNS.get(code, ""), code)


@cache
def foreign_function_words() -> frozenset[str]:
    """Return the function words of other languages that English lacks, as Whoosh spells them."""
    from whoosh.lang.stopwords import stoplists

    listed = (word for code, words in stoplists.items() if code != "en" for word in words)
    return frozenset(word for word in listed if len(word) > 1) - STOP_WORDS - _ALSO_ENGLISH


def _words(text: str, code: str) -> frozenset[str]:
    return frozenset(comparable(word, code) for word in text.split())


_DETERMINERS = """a an the this that these those each every either neither some any no none all
both few many much more most less least several such other others another own same enough"""
_PRONOUNS = """i me my mine myself we us our ours ourselves you your yours yourself yourselves he
him his himself she her hers herself it its itself they them their theirs themselves who whom
whose which what whoever whatever whichever someone somebody something anyone anybody anything
everyone everybody everything nobody nothing one ones"""
_PREPOSITIONS = """about above across after against along amid among amongst around as at before
behind below beneath beside besides between beyond by despite down during except for from in
inside into like near of off on onto out outside over per since than through throughout till to
toward towards under unlike until up upon versus via vs with within without"""
_CONJUNCTIONS = """and but or nor so yet although though because if unless whether while whilst
whereas when whenever where wherever whereby wherein why how"""
_AUXILIARIES = """am is are was were be been being have has had having do does did doing done can
cannot could may might must shall should will would ought"""
_CONTRACTIONS = """aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't
shouldn't wasn't weren't won't wouldn't i'd i'll i'm i've he'd he'll she'd she'll it'll they'd
they'll they're they've we'd we'll we're we've you'd you'll you're you've"""
_ADVERBS = """again almost already also always anyway else even ever hence here however indeed
instead just maybe meanwhile moreover furthermore nevertheless never not now often once only
otherwise perhaps quite rather really sometimes still then there thereby therefore thus too very
well yes"""
_LIGHT_WORDS = """say says said get gets got getting go goes going went let make makes made seem
seems seemed become becomes became etc eg ie mr mrs"""

STOP_WORDS = frozenset(
    f"{_DETERMINERS} {_PRONOUNS} {_PREPOSITIONS} {_CONJUNCTIONS} {_AUXILIARIES} {_CONTRACTIONS} "
    f"{_ADVERBS} {_LIGHT_WORDS}".split()
)
