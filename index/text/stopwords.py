"""English words that say nothing of a topic: closed classes, and the lightest of the rest."""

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
