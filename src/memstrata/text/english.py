"""The closed word classes of English that search needs. Other languages pass through as is."""

STOP_WORDS = """
a an the this that these those some any each both such
i me my myself we our ours you your yours he him his she her hers it its they them their theirs
am is are was were be been being do does did doing done have has had having
will would shall should can could might must
dont doesnt didnt isnt arent wasnt werent
what which who whom whose when where why how
and or but if than then so as because while
of at by for with about into to from in on there here too very just also please
"""

# Forms that a suffix stemmer cannot reach. Those that are also another common word (left, saw,
# bit, rose, lay, ground) are left out.
_IRREGULAR = """
become became; begin began begun; bend bent; bite bitten; blow blew blown; break broke broken;
bring brought; build built; burn burnt; buy bought; catch caught; choose chose chosen; come came;
deal dealt; dig dug; draw drew drawn; dream dreamt; drink drank drunk; drive drove driven;
eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; fly flew flown;
forbid forbade forbidden; forget forgot forgotten; forgive forgave forgiven; freeze froze frozen;
get got gotten; give gave given; go goes went gone; grow grew grown; hang hung; hear heard;
hide hid hidden; hold held; keep kept; know knew known; lead led; learn learnt; lend lent;
lose lost; make made; mean meant; meet met; override overrode overridden;
overwrite overwrote overwritten; pay paid; rebuild rebuilt; rewrite rewrote rewritten;
ride rode ridden; ring rang; rise risen; run ran; say said; see seen; seek sought; sell sold;
send sent; shake shook shaken; shoot shot; show shown; shrink shrank shrunk; sing sang sung;
sink sank sunk; sit sat; sleep slept; speak spoke spoken; spend spent; spin spun; stand stood;
steal stole stolen; stick stuck; strike struck; swim swam swum; take took taken; teach taught;
tear tore torn; tell told; think thought; throw threw thrown; understand understood;
wake woke woken; wear wore worn; win won; withdraw withdrew withdrawn; write wrote written;
child children; foot feet; index indices; knife knives; man men; matrix matrices; mouse mice;
person people; shelf shelves; tooth teeth; wife wives; woman women
"""
IRREGULAR_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms
}

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = tuple(_MONTHS.split())
WEEKDAYS = tuple(_WEEKDAYS.split())

TIME_WORDS = f"""
yesterday today tonight tomorrow ago last next since recently week weekend month year
{_WEEKDAYS} {_MONTHS.replace("may ", "")}
"""
"""Words that place what is said in time."""

QUESTION_WORDS = """
what where when who which why how do does did am is are was can could should would will have
"""
"""Those that open a question."""

ASKS_WHEN = r"\b(?:^when|how long|(?:what|which) (?:time|date|day|week|month|year))\b"

ASKS_OF_AGENT = (
    r"\b(?:(?:did|had|have) you|you (?:\w+[^e]ed|said|told|gave|wrote|made|found|ran))\b"
)

ROLES = "user assistant system tool human agent ai model bot developer"
"""Speakers' names that are ordinary words too, as in `the user table`."""

SPEECH_VERBS = "say tell ask answer reply suggest recommend mention explain propose advise"
HAPPENING_VERBS = "happen work talk discuss decide learn go"

REVISES = (
    r"(?:^|[.!,:;] )(?:actually|oops|update:|scrap|scratch|forget|drop|stop|no more)\b"
    r"|\b(?:correction|instead|no longer|any ?more|from (?:now|here|today)|as of|these days"
    # `Now add a test` and `ok now push` only go on to the next thing.
    r"|(?<=\w )(?<!ok )(?<!okay )(?<!and )(?<!so )(?<!for )(?<!great )(?<!good )now"
    r"|i meant|i was wrong|change of plans?|t(?:ook|aken|akes) over|g[ai]ven? up|quit"
    r"|(?:my|our) new|started a new|(?:broke|broken|split) up|sold|rewr(?:ote|itten)"
    r"|pushed (?:back|to \d+)|brought forward|(?:port|swapp|transferr|retir|deprecat|slipp|delay)ed"
    r"|(?:chang|mov|relocat|switch|renam|replac|postpon|reschedul|migrat|upgrad|downgrad|dropp|ditch"
    r"|abandon|cancell?|stopp|rais|lower|bump|increas|reduc|extend|revert)(?:ed|ing))\b"
)
"""How people say that something has changed, or take back what was said."""
