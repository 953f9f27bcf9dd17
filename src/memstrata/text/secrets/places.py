"""Secrets that are known by their place: in a command line, a URL, a header or a statement."""

import re
from collections.abc import Iterator

from memstrata.text.secrets.values import JUDGED_LENGTH, Span, is_mixed, is_random, is_stand_in

# In every pattern, the last group that matched is the secret.
_QUOTED = r"""(?:'([^'\n]{1,256}+)'|\\?"([^"\n]{1,256}?)\\?")"""
_BARE = r"""([^\s'"`]{1,256}+)"""
_WORD = rf"(?:{_QUOTED}|(?![-|<>&]){_BARE})"
_MIXED = r"(?=\S{0,64}?\d)(?=\S{0,64}?[A-Za-z])(?![\d.:]+/)"
_USER = r"""[^\s:%,/'"`]{0,64}+"""
_ARGUMENTS = r"(?:[^\n|;&`\\]|\\\r?\n?){0,240}?"


def _after_user(sign: str) -> str:
    """As in `ana:secret`, where quotes may stand around both or around the secret."""
    both = (rf"{quote}{_USER}{sign}([^{quote}\n]{{1,256}}+){quote}" for quote in "'\"")
    return f"(?:{'|'.join(both)}|{_USER}{sign}{_WORD})"


_COMMANDS = {
    "mysql mariadb 7z rar": rf"\s-p(?!\d+:\d|assword|ort\b){_WORD}",
    "sshpass": rf"(?<=sshpass)\s+-p ?{_WORD}",
    "login mongo twine cqlsh cypher-shell influx psexec": rf"\s-p[ =](?![\d:]+(?:\s|$)){_WORD}",
    "redis-cli valkey-cli": rf"\s(?:-a|(?i:auth)) +{_WORD}",
    "sqlcmd bcp isql ipmitool mosquitto_ zip unzip ssh-keygen": rf"\s-P ?(?!\d{{1,5}}\s){_WORD}",
    "ssh-keygen": rf"\s-N +{_WORD}",
    "ldap": rf"\s-w ?{_WORD}",
    "curl": rf"\s(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_after_user(':')}",
    "http xh": rf"\s(?:-a |--auth[ =]){_after_user(':')}",
    "smbclient rpcclient": rf"\s(?:-U ?|--user[ =]){_after_user('%')}",
    "lftp": rf"\s-u {_after_user(',')}",
    "sqlplus expdp impdp rman": rf"""\s\w{{1,64}}/(?:{_QUOTED}|([^\s@'"/]{{1,256}}+))(?:@| as )""",
    "openssl": rf"""\s(?:-pass(?:in|out|word)? ['"]?pass:|-k ){_WORD}""",
    "keytool jarsigner": rf"\s-(?:src|dest)?(?:store|key)pass +{_WORD}",
    "htpasswd": rf"\s-[a-zA-Z]{{0,5}}b[a-zA-Z]{{0,5}}(?: +[^\s|>]{{1,256}}+){{1,4}} +{_WORD}",
    "rabbitmqctl": rf"\s(?:add_user|change_password|authenticate_user) \S{{1,64}} {_WORD}",
    "nmcli mysqladmin": rf"\s(?:password|wifi-sec\.psk) +{_WORD}",
    "wpa_passphrase": rf"""(?<=phrase) (?:"[^"\n]{{1,64}}"|\S{{1,64}}) {_WORD}""",
    "vault": rf"(?<=vault) login (?={_MIXED})(?!\w+=){_WORD}",
    "security": rf"(?<=security) (?:\w+-keychain|add-\w+-password){_ARGUMENTS} -[pw] {_WORD}",
    "xfreerdp wfreerdp cmdkey": rf"\s/p(?:ass)?:{_WORD}",
    "snmpwalk snmpget snmpset snmpbulk": rf"\s-[cAX] (?!public|private){_WORD}",
    "convertto-securestring": rf"\s{_QUOTED}",
}
"""For programs whose names start so, how a password stands among the arguments."""

_ECHOED = r"\b(?:echo|printf) (?:-n )?"
_BY_PROGRAM = [(name, flag) for names, flag in _COMMANDS.items() for name in names.split()]
_ELSEWHERE = {
    "://": (
        # A port is no password, though a path with an @ in it may follow.
        r"""://[^\s:/"'<>]{0,256}+:(?!\d{1,5}+(?:[/?#,]|\s)|/)([^\s"'<>]{1,256})(?=@[\w\[$({/])"""
    ),
    "@tcp(": r"""\w:([^\s"'<>:]{1,256})@tcp\(""",
    "jdbc:oracle": r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,256}+)@",
    ":5432:": r"(?m)^[\w.*-]{1,256}+:5432:[\w*-]{1,64}+:[\w*-]{1,64}+:(\S+)",  # .pgpass
    "hooks.slack.com": r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    "/webhook": r"(?:discord(?:app)?\.com/api/webhooks/\d+|office\.com/webhookb2)/([\w@/-]{20,})",
    **dict.fromkeys(
        ("sig=", "signature=", "code="),
        r"(?i)[?&;](?:sig|code|(?:x-amz-|x-goog-)?signature)=(?=[^&\s]{0,40}\d)([\w%+/=-]{24,})",
    ),
    "bearer": r"(?i)\bbearer[ \t]{1,4}(?=[\w.~+/-]{0,64}?\d)([\w.~+/|:-]{12,}+=*)",
    "authorization": (
        r"(?i)authorization[\"'\]]{0,2}[ \t]{0,4}[:=,][ \t]{0,4}[\"']?"
        r"(?:basic|bearer|token|bot|api-?key|key|ssws|ntlm|negotiate)[ \t]{1,4}"
        r"(?!(?-i:[A-Z_]+\b|[a-z_]{1,19}\b))([\w.~+/:-]{8,}+=*)"
    ),
    "identified": rf"(?i)\bidentified (?:with \w{{1,40}} )?by (?:password )?{_QUOTED}",
    "identified by": r"IDENTIFIED BY (?!PASSWORD|RANDOM)([\w#$]{4,})",
    "machine": rf"\b(?:(?:machine|login)\s++\S{{1,256}}+\s++){{2}}password\s++{_WORD}",
    "requirepass": rf"(?m)(?:^[ \t]{{0,9}}|--|(?i:set) )(?:requirepass|masterauth) +{_WORD}",
    "enable secret": rf"\benable secret (?:\d )?(?={_MIXED}){_WORD}",
    "snmp-server": rf"\bsnmp-server community (?!public|private){_WORD}",
    "auth ": rf"(?m)(?:^|> )AUTH (?:\w{{1,64}} )?(?={_MIXED})(\S{{6,256}}+)$",  # Redis
    "net user": rf"(?i)\bnet user \S{{1,64}} {_WORD} /add",
    "net use": rf"(?i)\bnet use {_ARGUMENTS}/user:\S{{1,99}} (?!/){_WORD}",
    "_connect(": rf"mysqli?_connect\((?:[^,\n]{{1,99}},){{2}} ?{_QUOTED}",
    "getconnection(": rf"getConnection\((?:[^,\n]{{1,256}},){{2}} ?{_QUOTED}",
    " -p ": rf"\s(?:-u|-U|--user(?:name)?) \S{{1,64}}+ -p (?=['\"]?{_MIXED}){_WORD}",
    **dict.fromkeys(
        ("login", "log in", "cred"),
        r"(?i)\b(?:log ?in(?: with| as| is|:)|cred(?:ential)?s(?: are|:)) [\w.@-]{2,64}+(?::| / |/)"
        rf"(?={_MIXED})([^\s/,'\"`]{{8,64}}?)(?=[.,]?(?:\s|$))",
    ),
    "chpasswd": rf"{_ECHOED}{_after_user(':')} ?\| ?(?:sudo )?chpasswd",
    "echo": rf"{_ECHOED}{_WORD} ?\| ?(?:sudo -k?S|gh secret |[^\n|]{{0,200}}?-stdin)",
    "secret set": rf"\bgh secret set{_ARGUMENTS}\s(?:-b ?|--body[ =]){_WORD}",
    **dict.fromkeys(
        ("auth(", "auth=(", "auth = (", "login(", "credential"),
        r"(?i)(?:auth ?= ?|basic_?auth|digestauth|\.login|credentials?(?:\]::new)?)\("
        rf"""(?:"[^"\n]{{1,99}}"|'[^'\n]{{1,99}}'), ?{_QUOTED}\)""",
    ),
    "private-lines": r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}+\s?)++)",  # PuTTY
}
"""By a word that the text must hold."""

_COOKIES = r"""(?i)(?:cookie["']?: ?|--cookie[ =]|\s-b )["']?(\w[^\n"']{1,4096}+)"""


def spans(text: str, lowered: str) -> Iterator[Span]:
    patterns = {pattern for hint, pattern in _ELSEWHERE.items() if hint in lowered}
    for pattern in (*patterns, *_command_patterns(lowered)):
        for found in re.finditer(pattern, text, re.ASCII):
            group = found.lastindex or 0
            if not is_stand_in(found[group][:JUDGED_LENGTH]):
                yield found.span(group)
    if "cookie" in lowered or "curl" in lowered:
        yield from _cookies(text)
    if "@" in text and "://" in text:
        logins = re.finditer(r"://([\w.-]{20,}+)(?::[\w-]{0,20})?@", text)
        yield from (found.span(1) for found in logins if is_random(found[1]))


def _command_patterns(lowered: str) -> Iterator[str]:
    signs = (" -", "\t-", "\n-", "/", "_", "pass", "auth", "login", "-sec")
    if not any(sign in lowered for sign in signs):
        return
    for program, flag in _BY_PROGRAM:
        if program in lowered and re.search(rf"{program}(?<!\w{program})[\w.-]{{0,20}} ", lowered):
            yield rf"\b(?i:{program}){_ARGUMENTS}{flag}"


def _cookies(text: str) -> Iterator[Span]:
    for header in re.finditer(_COOKIES, text):
        for pair in re.finditer(r"(?:^|; ?)([\w.-]++)=([^\s;]++)", header[1]):
            value = pair[2][:JUDGED_LENGTH]
            session = re.search(r"(?i)sess|sid|auth|token", pair[1]) and is_mixed(value)
            if (session or is_random(value)) and not is_stand_in(value):
                yield header.start(1) + pair.start(2), header.start(1) + pair.end(2)
