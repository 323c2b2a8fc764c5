"""Words that make an event worth putting to the model. A cue only proposes; the model decides.

Verbs are listed by their base form.
"""

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, nouns, verbs


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar
VERB_FORMS = FORMS
DETERMINERS = grammar.DETERMINERS | _words("its my our your his her their")
BEFORE_A_NAME = DETERMINERS | {"'s", '"', "own", "same"}
PREPOSITIONS = grammar.PREPOSITIONS | _words("than amidst amid unbeknownst unbeknown despite according")
SUBORDINATORS = grammar.SUBORDINATORS | _words("as than")
MODALS = grammar.MODALS
ADVERBS = grammar.ADVERBS | grammar.PARTICLES
NEGATIONS = _words("no not never cannot nor neither without unable nothing none instead hardly")
DENIALS = NEGATIONS | _words("rather")
CONTRASTS = _words("but yet however though although actually really fact whereas")
TITLES = nouns.TITLES

# Kinds of noun
ROLES = nouns.ROLES - _words("former latter miss people team crew staff family")
FIRST_NAMES = nouns.MALE_NAMES | nouns.FEMALE_NAMES
ROOMS = nouns.ROOMS - _words("closet pantry landing") | _words("area booth center centre deck shop wing zone")
THE_SCENE = nouns.THE_SCENE
ELSEWHERE = nouns.ELSEWHERE
CONTAINERS = nouns.CONTAINERS
FURNITURE = nouns.FURNITURE
SETTING = ROOMS | FURNITURE | THE_SCENE
PRODUCTS = nouns.PRODUCTS
STAND_INS = _words("item object fruit vegetable treat snack garment rest")  # "the fruit", for the pear
HAPPENINGS = nouns.HAPPENINGS | _words("act deed gesture movement moment whole")
NO_THINGS = (
    nouns.ABSTRACT
    | nouns.BODY
    | nouns.TIMES
    | (nouns.HAPPENINGS - _words("location place"))
    | _words("""surprise sight hope silence order attempt effort act end beginning presence view reach matter
        own word kind sort lot smile grin expression perspective contents content fate gesture""")
)

# Things and where they are
PLACING = _words("in inside into within on onto upon atop to under underneath beneath behind towards")
UPON = _words("on onto upon atop")
MOVING = verbs.PUT | verbs.TAKE | verbs.GIVE | verbs.GO | _words("discard dispose donate display")
HANDLING = MOVING - verbs.GO | _words("take move drop relocate")
TAKING = verbs.TAKE - _words("get catch hold wear buy have")
NOT_MOVING = (
    verbs.SEE | verbs.LIKE | verbs.DISLIKE | verbs.WANT | verbs.THINK | _words("contain hold know read")
)
HOLDING = verbs.HOLD | verbs.FILL | _words("full of with brim overflow")
INSIDE = _words("inside contain hold full fill contents")
CLOSURES = _words("lid cap cork flap seal wrapping zip zipper")
SAMPLING = _words("taste eat sip drink smell sniff bite")
SEARCHING = _words("look search hunt rummage")
OPENING = verbs.OPEN | _words("check")
WATCHING = verbs.WATCH
LOOKING = verbs.WATCH | _words("see")
SEE_THROUGH = adjectives.SEE_THROUGH
OPAQUE = _words("opaque dark frosted tinted painted brown black")
INTENDING = (verbs.INTEND - _words("like love think ask order")) | _words("whether if contemplate wonder")

# Labels
LABELS = verbs.LABEL | _words("""sticker sign packaging writing write print printed picture inscription
    wrapper document paperwork manifest invoice menu caption logo title according advertise advertised
    stamp stamped""")
MESSAGES = _words("note message text email letter")
LEGIBILITY = _words("""speak understand language illiterate blind literate dark faded smudged illegible
    unreadable torn blurry covered foreign alphabet learn decipher glasses""")

# People
GOING = verbs.GO
LEAVING = verbs.LEAVE
ENTERING = verbs.ENTER - _words("reach approach appear access")
GONE = _words("out away off outside outdoors elsewhere gone absent home")
DOORWAYS = _words("door doorway threshold entrance footsteps arrival departure presence")
TIME_SHIFTS = _words("""meanwhile meantime while during later next evening night morning afternoon overnight
    earlier yesterday ago last absence alone""")
PERCEIVING = (
    (verbs.SEE - _words("find discover study examine inspect"))
    | verbs.HEAR
    | _words("miss unseen unnoticed unobserved distract camera webcam footage")
)
HEARING = verbs.HEAR
SURPRISE = _words("surprise surprised amazement astonishment dismay disappointment horror")
KNOWING = _words("know realize realise aware unaware oblivious unbeknownst unbeknown clueless ignorant idea")
SECRECY = grammar.SECRETLY | _words("secret hide peek peep spy unbeknownst unbeknown unaware little without")
INATTENTION = (
    verbs.SLEEP | (adjectives.INATTENTIVE - _words("lost oblivious")) | _words("distract blindfold phone")
)
WAKING = verbs.WAKE

# Words and thoughts
SAYING = verbs.SAY - _words("lie write note state add ring update brief share")
TALKING = _words("talk discuss chat speak")
_IN_PRIVATE = _words("privately private secretly aside hushed quietly discreetly confidence ear earshot send")
PRIVACY = verbs.REMOTE | verbs.QUIET | _IN_PRIVATE
LYING = verbs.DECEIVE | _words("falsely")
THINKING = verbs.THINK - _words("feel figure gather")
TRUSTING = verbs.TRUST | verbs.DOUBT
