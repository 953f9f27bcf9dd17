import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memstrata.domain.redaction import MARKER, redact

# Put together here so that secret scanners do not take the file for a leak.
RANDOM = "q7Zt4Lm9Xw2Bv8Kd3Hs6" * 2
KEY_LINE = "-----{} RSA PRIVATE" + " KEY-----"
BEGIN, END = KEY_LINE.format("BEGIN"), KEY_LINE.format("END")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("export API_TOKEN=@ && make", "plumcanary"),
        ("DB_PASSWORD='@' ./run", "two words"),
        ("PGPASSWORD=@ psql", "a&b;c,d"),
        ("DB_PASSWORD=@", "Tr0ub(4dor"),
        ("export DB_PASSWORD='@'", "$up3rS3cret!"),
        ("DB_PASSWORD=@", "$up3rS3cret"),
        ('DB_PASSWORD="@"', "*Xk29fjq"),
        *(("DB_PASSWORD=@", start + "Xk29fjq") for start in ("<", "{", "[", "(", "%", "~", "xxx")),
        ("POSTGRES_PASSWORD: @\nPOSTGRES_DB: app", "supersecret"),
        ("POSTGRES_PASSWORD: @\n", "plum"),
        ("I set POSTGRES_PASSWORD: @ and it works", "supersecret"),
        ('API_TOKEN = "@"', "abcdefghij"),
        ('{"API_TOKEN": "@"}', "abcdefghij"),
        ("postgres://ana:@\0db/app", "$up3rS3cret!"),
        ("STRIPE_KEY=@", RANDOM),
        ("SECRET_KEY_BASE=@", RANDOM),
        ("aws_secret_access_key = @", "wJal/" + RANDOM),
        ('{"password": "@", "user": "ana"}', "correct horse"),
        (r"{\"apiKey\": \"@\"}", RANDOM),
        ("password: @\nuser: ana", "hunter2"),
        ("**Password:** @", "hunter2"),
        ("the password is @ for now", "hunter2"),
        ("deploy --token @ --fast", RANDOM),
        ("https://example.com/hook?access_token=@&page=2", RANDOM),
        ("postgres://ana:@\0db.example.com/app", "p@ss"),
        ("redis://:@\0cache", "swordfish"),
        ("curl -H 'Authorization: Bearer @'", RANDOM),
        ("Authorization: Basic @", "YW5hOnN3b3JkZmlzaA=="),
        ("use @ here", "sk-" + "ant-api03-" + RANDOM),
        ("密钥是@。", "ghp" + "_" + RANDOM),
        ("our key @.", "msk" + "_my.stack_" + "0a" * 24),
        ("(@)", "AKIA" + "Q7ZT4LM9XW2BV8KD"),
        ("@", "xox" + "b-1234-" + RANDOM),
        ("jwt @ ok", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("key:\n@\ndone", f"{BEGIN}\n{RANDOM}\n{RANDOM}\nab==\n{END}"),
        ('"@"', rf"{BEGIN}\n{RANDOM}\n{END}"),
        ("@\nand the paste was cut", f"{BEGIN}\n{RANDOM}"),
        ("@", f"{BEGIN}\nshort\nmade-up\n{END}"),
    ],
)
def test_a_secret_gives_way_to_the_marker_and_the_rest_stays(template, secret):
    before, after = (part.replace("\0", "@") for part in template.split("@"))
    assert redact(before + secret + after) == before + MARKER + after


@pytest.mark.parametrize(
    "text",
    [
        "the token budget is 500",
        "password = get_password()",
        "token = self.tokens[0]",
        "connect(password=password, token=access_token)",
        "api_key: str | None = None",
        'API_KEY = os.environ["API_KEY"]',
        "export API_TOKEN=$(cat token.txt)",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "Set API_TOKEN=<your token> first",
        "Set API_TOKEN= in the file",
        "MAX_TOKENS=4096 TOKEN_BUDGET=8000 SORT_KEY=created_at",
        "CACHE_KEY=user_profile_v2_cache SORT_KEY=created_at_2026_desc",
        'PRIMARY_KEY = "customer_id_and_region_2"',
        "CSRF_TOKEN=disabled USE_TOKEN: enabled",
        "API_TOKEN: required",
        "API_TOKEN: this comes from the vault",
        "API_TOKEN = default_token",
        "API_TOKEN = DEFAULT_TOKEN",
        "SECRET_KEY: SecretStr",
        "SECRET_KEY: Optional[str] = None",
        'A_TOKEN=$B_TOKEN2, C_TOKEN="$token" D_TOKEN=${E:-x} F_TOKEN=%TOKEN% G_TOKEN=$env:Token',
        'A_TOKEN="<your token 2>" B_TOKEN={{token}} C_TOKEN=******** D_TOKEN=xxxx-xxxx',
        "A_TOKEN=~/.token B_TOKEN=$HOME/.token2 C_TOKEN=[token] D_TOKEN=%(token)s E_TOKEN=....",
        "postgres://ana:$PASSWORD@db/app postgres://ana:<password>@db postgres://ana:***@db",
        "TOKEN_URL=https://example.com/oauth2/token",
        'if token == "identifier":',
        "The secret is patience. The password is stored in the vault.",
        "Pass --token from the environment",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
        "idempotency_key=123e4567-e89b-12d3-a456-426614174000",
        "Use Bearer authentication, as in Authorization: Bearer YOUR_TOKEN",
        "git@example.com:team/app.git and https://example.com:8080/a@b",
        "postgres://ana:${PASSWORD}@db/app",
        "task-0123456789abcdef0123456789 and sk-learn-compatible-estimators-v2",
        f"The file starts with {BEGIN} and goes on",
        "Wrap it in `<private>` tags, and close with `</private>`.",
    ],
)
def test_ordinary_prose_and_code_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a c"),
        ("a<PRIVATE>b\nb</Private>c", "a c"),
        ("a <private>b <private>c</private> d</private> e", "a e"),
        ("a <private>never closed", "a "),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans_are_dropped(text, kept):
    assert redact(text) == kept


PIECES = [
    *("<private>", "</private>", "<pri", "vate>", "`", '"', "'", "\\", " ", "\n", "=", ":", "@"),
    *("API_TOKEN", "password", " is ", "Bearer ", "://", "ana", "hunter2", "ghp_", "sk-", "-"),
    *(RANDOM, MARKER, BEGIN, END, "--token", "AKIA" + "Q7ZT4LM9XW2BV8KD", "Authorization: "),
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)
