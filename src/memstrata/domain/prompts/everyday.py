"""How little a word says about the subject of a prompt, before any store is consulted.

A store of five memories cannot tell a common word from a rare one, so these lists do it. They
hold base forms, and are compared by stem. A word in neither list is taken to name a subject.
"""

FILLER = """
about above absolutely actually after afternoon again against ago agree ah ahead all almost alone
along already alright always amazing among another anybody anymore anyone anything anyway anywhere
apparently appreciate around ask awesome away back bad basically before begin behind believe below
best better between big bit brilliant btw bye cannot cant carry certain cheers come continue cool
correct couldnt course currently day decide definitely down during earlier easy either else enough
entire especially even ever every everybody everyone everything everywhere exactly excellent explain
far feel few finally fine finish forget fyi get give glad go gonna good got great guess ha hadnt
happen happy hasnt havent hear hello help hey hi hmm hold hope however huh idea instead interesting
itself keep kind kinda know later least leave less let lgtm like likely little lol look lot love
make many matter may maybe mean mention mind minute moment more morning most mostly much near need
neither never nevermind new next nice no nobody none nope nor not nothing now obviously off often oh
ok okay once one only onto oops other otherwise out over own per perfect perhaps please pls plus
possible pretty probably proceed properly put quick quite rather ready really recall remember
right said same say see seem several shouldnt show simple since somebody somehow someone something
sometimes somewhere soon sorry sound still stuff suggest suppose sure take talk tell thank thanks
thing think though through thx today together tomorrow tonight totally toward try ugh under
understand unless until up upon us use usual via wait wanna want way welcome well whatever whenever
whether whole within without wonder wont worry wouldnt wow wrong yeah yep yes yesterday yet
"""
"""Politeness, hedges and the verbs that any request has. They count for nothing."""

_GENERAL = """
able accept access across act action add adjust allow alternative amount answer appear apply
approach area available avoid base become behavior behaviour block bottom break bring call care case
cause change check choice choose clean clear close common compare complete consider contain content
context copy count cover create current cut date deal default define delete describe description
design detail difference different direct document double draft drop due each early edit effect
empty end ensure example exist expect extra fact fail fast feature figure fill final find first five
fix flow focus follow form format four free front full general group half hand handle hard head high
hit hour human important improve include increase info information inside instance issue item job
just large last late learn left length level limit line list live local long lose low main manual
mark match message middle miss mode month move multiple name normal note number old open option
order original outside overall page part pass past people pick piece place plan play point prefer
prepare present previous problem process produce project provide question raise reach read real
reason receive reduce relate remove repeat replace report require rest result return review round
rule safe save second section select send sense separate set share short side similar single size
skip slow small solution solve sort space special specific split stand standard start state stay
step stop structure style success summarize summary support switch system task team ten term text
third three time top total touch track turn two type undo unit usage value various view walk watch
week word work world write year
"""
_CODING = """
api app application argument array async bash boolean bug build button class cli client code
codebase command comment commit component config configure console const constant css data debug
dependency dev diff dict directory doc docstring element endpoint error exception execute field file
flag folder function generate git helper html http id implement implementation import index input
install int integer interface java javascript js json key library link lint load log logic loop
map merge method model module null object output package param parameter parse path print program
property pull push py python query readme refactor rename repo request rerun response revert rewrite
run screen script server service setting setup shell simplify snippet source src string syntax table
tab test todo tool ts typescript typo ui update url user util variable version warning web
"""
COMMON = _GENERAL + _CODING
"""Words of any request to a coding agent. They back up a match, and never make one."""

SYNONYMS = """
database db; configuration config; repository repo; environment env; production prod;
dependency deps; documentation doc; authentication auth login; kubernetes k8s;
postgres postgresql psql; mongodb mongo; javascript js; typescript ts; directory folder dir;
application app; argument arg; parameter param; specification spec; administrator admin;
performance perf; credential creds; certificate cert; timezone tz;
internationalization i18n; accessibility a11y; vulnerability vuln cve; email mail; image picture;
colour color; licence license; development dev; infrastructure infra; lint linter
"""
"""Short forms and other spellings, by which a prompt and a memory name the same thing."""
