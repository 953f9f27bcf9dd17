import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memstrata.text.redaction import MARKER, redact

# Put together here so that secret scanners do not take the file for a leak.
RANDOM = "q7Zt4Lm9Xw2Bv8Kd3Hs6" * 2
KEY_LINE = "-----{} RSA PRIVATE" + " KEY-----"
BEGIN, END = KEY_LINE.format("BEGIN"), KEY_LINE.format("END")

# Each secret stands between « and ».
EVERYDAY = r"""
mysql -u root -p«Zq7heron44x» shop
mysqldump -h db -uapp -p'«two words»' shop > out.sql
curl -sS -u admin:«avocet» https://ci.example/api
curl --user "admin:«a b c»" https://ci.example
sshpass -p '«Zq7dunlin66»' ssh -p 22 deploy@box
redis-cli -h cache -a «gannet» ping
docker login -u ana -p «plumheron» registry.example
echo «plumheron» | docker login -u ana --password-stdin
echo '«plumheron»' | sudo -S make install
echo "ana:«plumheron»" | chpasswd
mongosh --username ana --password «plumheron» --quiet
sqlcmd -S db -U sa -P '«Plum!heron»'
sqlplus scott/«tiger»@orcl
ldapsearch -x -D cn=admin -w «plumheron» -b dc=example
smbclient //nas/share -U ana%«plumheron»
openssl pkcs12 -export -passout pass:«plumheron» -in a.pem
keytool -list -storepass «changeit»
htpasswd -bc .htpasswd ana «plumheron»
zip -P «plumheron» out.zip a.txt
7z a -p«plumheron» out.7z a.txt
nmcli dev wifi connect Home password «plumheron»
rabbitmqctl add_user ana «plumheron»
net user ana «Plum!heron» /add
ConvertTo-SecureString "«plumheron»" -AsPlainText -Force
aws configure set aws_secret_access_key «wJq7/Zt4Lm9Xw2Bv8Kd3Hs6q7Zt4Lm9Xw2Bv8K»
java -Dspring.datasource.password=«plumheron» -jar app.jar
kubectl create secret generic db --from-literal=password=«plumheron» -n shop
vault login «Zq7heron44»
security unlock-keychain -p «plumheron» login.keychain
xfreerdp /u:ana /p:«plumheron» /v:box
snmpwalk -v2c -c «plumheron» switch
enable secret 0 «Zq7heron44»
snmp-server community «plumheron» RO
AUTH «Zq7heron44»
Use «Zq7heron44» as the password.
"«Zq7heron44»" is my wifi password for now
my pw is «Zq7heron44»
Lösenordet är «Zq7heron44»
CREATE USER ana IDENTIFIED BY '«plumheron»';
ALTER ROLE ana WITH ENCRYPTED PASSWORD '«plumheron»';
Cookie: theme=dark; sessionid=«Zq7curlew88aa99bb00cc»
machine git.example login bot password «snipe»
db.example:5432:shop:ana:«plumheron»
requirepass «plumheron»
ENV DB_PASSWORD «plumheron»
<password>«stint»</password>
<add key="SmtpPassword" value="«plumheron»" />
- name: DB_PASSWORD⏎  value: «plumheron»
{"name": "API_TOKEN", "value": "«plumheron»"}
Server=db;User Id=sa;Pwd=«Zq7smew18x»;Encrypt=true
Server=db;Password=«plumheron»;User Id=sa
host=db user=ana password=«plumheron» dbname=shop
[client]⏎password = «plumheron»⏎port = 3306
psk="«plum heron»"
passphrase: «correct horse battery staple»
db_password: «swordfishes»
POSTGRES_PASSWORD: «plum_heron_gate»
X_TOKEN: «correct_horse_battery»
X-Api-Key: «QwErTyUiOpAsDfGhJkLz»
DB_PASSWORD=«48213»
SECRET_KEY = '«super_secret_key»'
DB_PASSWORD=«!Xk29fjq»
DB_PASSWORD=«plum.heron»
DB_PASSWORD=«Xk3(ab)9q»
DB_PASSWORD=«ab'cd9x»
DB_PASSWORD_PROD=«Zq7heron44»
DB_PASSWORD=${DB_PASSWORD:-«Zq7heron44»}
REACT_APP_AUTH_PASS=«whiteduke»
password: «ab1;Zq7heron»
password: «Xk39dk&Zq7snipe»
password: «plum.heron»
postgres://app:«Zq7/avocet55»@db/shop
postgres://app:«Zq7#a?b»@db/shop and mail ana@example.com
ana:«plumheron»@tcp(db:3306)/shop
https://«q7Zt4Lm9Xw2Bv8Kd3Hs6aa»@git.example/a.git
define('DB_PASSWORD', '«plumheron»');
os.environ["DB_PASSWORD"] = "«plumheron»"
password: str = "«plumheron»"
const dbPassword = '«plumheron»';
source.setPassword("«plumheron»");
requests.get(url, auth=("ana", "«plumheron»"))
{"auths": {"r.example": {"auth": "«YW5hOnE3WnQ0TG05WHcyQnY4S2Qz»"}}}
username: bob, password: «swordfish», host: db
password:⏎  «Zq7heron44»⏎user: ana
tool -u admin -p «Zq7heron44» -h db
Log in with admin / «Zq7heron44».
密码«Zq7heron44»
My wifi password is «swordfish».
The password for the staging database is «Zq7heron44», thanks.
I changed the password to «Zq7heron44».
Log in as ana with password «Zq7heron44» today.
| password | «Zq7heron44» |
Here is the key for the mail service «q7Zt4Lm9Xw2Bv8Kd3Hs6q7Zt»
Das Passwort lautet «Zq7heron44».
Kennwort: «Sonnenblume»
La contraseña es «Zq7heron44»
Le mot de passe : «Zq7heron44»
A senha do banco é «Zq7heron44»
Пароль от базы: «Zq7heron44»
Şifre: «Zq7heron44»
数据库密码是«Zq7heron44»，别告诉别人
密码：«482134»
パスワードは«Zq7heron44»です
비밀번호는 «Zq7heron44»입니다
use «dop_v1_7f3a9c1e5b2d8f4a6c0e9b7d3f1a5c8e» now
use «acme_sk_q7Zt4Lm9Xw2Bv8Kd3Hs6q7Zt» now
"""
NOT_SECRETS = r"""mysql -u root -p shop && mkdir -p build && ssh -p 2222 box
The run EAA1F3C2-9B7D-4E21-8A6F-03D5C7B9E412 failed
docker run --name mysql -p3306:3306 -p 8080:80 -u 1000:1000 mysql
curl -u "$USER:$TOKEN" https://example.com && docker login -u ana -p $TOKEN
The login page is served with python -m http.server -p 8000
Fixed the auth token bug in 3f786850e387550fdab836ed7e6dc881de23001b
The token commit 3f786850e387550fdab836ed7e6dc881de23001b broke it
The password is hashed with argon2id. The password is incorrect. Password is required.
Password hashing: bcrypt12 or PBKDF2, and a password of 12+ characters
Reset the password in Auth0, see password docs/v2/reset.md
password: z.string().min(8),
password = request.form["password"]
password = new_password
self.password = value
login(username=name, password=pw1)
{ password: hashedPassword, token: accessToken }
password: process.env.DB_PASSWORD
DB_PASSWORD_FILE=/run/secrets/db PASSWORD_MIN_LENGTH=12 TOKEN_TTL=86400
PASSWORD_HASH_ALGORITHM=argon2id
{"password": "Password must match", "token_type": "bearer"}
<input type="password" name="password" placeholder="Password">
<password>${env.DB_PASSWORD}</password>
fields = ["username", "password", "email"]
tests pass: 1234 and bypass=true1234
First pass: collect
max_tokens: 100000, token: 128000
session_id=123e4567-e89b-12d3-a456-426614174000
Stripe customer cus_Q7Zt4Lm9Xw2Bv8 paid pi_3Q7Zt4Lm9Xw2Bv8Kd3Hs6q7Z
Add this key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIq7Zt4Lm9Xw2Bv8Kd3Hs6
http://localhost:3000/users/@ana and https://registry.example:443/@scope/name
Cookie: theme=dark; lang=en
password = input("Password: "), ask('Пароль: ') + " and " + name
<label>Password: </label><td>密码：</td>
bind_password: Annotated[str | None, Field()]
Enter your username and password: whichever you chose
docker run -u app -p 8080:80/tcp image
REFRESH_TOKEN = "refresh_token"
Use argon2id as the password hash, and Keycloak24 is the password store.
Pass user.password1 as the password, or DB_PASS2 as the password.
vault login -method=oidc role=dev2 && snmpwalk -v2c -c public switch
The second pass is stage2b, and pwd is /srv/app2
Put <private key here> in the file, beside <private scope="a"> and the rest
My PIN is 4821 and the key is under the mat.
Das Passwort ist falsch. La contraseña es incorrecta. 密码是必填项。"""


@pytest.mark.parametrize("line", EVERYDAY.strip().splitlines())
def test_a_secret_in_everyday_writing_is_taken_out_whole(line):
    line = line.replace("⏎", "\n")
    assert redact(re.sub("[«»]", "", line)) == re.sub("«.*?»", MARKER, line)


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
        "The signer holds a PKey<Private> for its lifetime, or Key<Rsa, Private>.",
        "Run `log show | grep <private> | wc` and\n```\nconnection to <private> failed\n```\nlater",
        "The feed has a <private> element, and the log says user=<private>, pid=7.",
        *NOT_SECRETS.splitlines(),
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
        ("a <private>never closed", "a"),
        ("note<private> never\n\nclosed", "note"),
        ("PKey<Private> a <private>b</private> c", "PKey<Private> a c"),
        ("```\nA=1 <private>B=2</private>\n```", "```\nA=1 \n```"),
        ('a <private reason="pay">b</private > c', "a c"),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans_are_dropped(text, kept):
    assert redact(text) == kept


PIECES = [
    *("<private>", "</private>", "<pri", "vate>", "`", '"', "'", "\\", " ", "\n", "=", ":", "@"),
    *("API_TOKEN", "password", " is ", "Bearer ", "://", "ana", "hunter2", "ghp_", "sk-", "-"),
    *(RANDOM, MARKER, BEGIN, END, "--token", "AKIA" + "Q7ZT4LM9XW2BV8KD", "Authorization: "),
    *("mysql", " -p", "curl -u ", "Cookie: ", "<password>", "</password>", ";", "key", "İ"),
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "table",
    [
        "name,password\nbob,{0}\nann,{0}",
        'Here:\r\n"Note";"DB Password";"URL"\r\n"a;\r\nb";"{0}";"x"\r\n',
        "Passwort\tuser\n{0}\tbob\n{0}\t",
        "service,api_key,owner\nmaps,{0}\n",
        "| user | password |\n|---|---|\n| bob | {0} |",
    ],
)
def test_a_column_of_secrets_is_redacted(table):
    clean = table.format("[REDACTED]")
    assert redact(table.format("plum4canary")) == redact(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "name,password_hint,tokens\nbob,my2dogs,1200",
        "name,password\nbob,${PASSWORD}\n\nThanks,Ann",
        "user, password\nhost, port",
        "token,count\nthe,12",
        "connect(\n    password,\n    timeout,\n)",
        "| Field | Password |\n|-|-|\n| Length | Twelve or more |",
    ],
)
def test_other_columns_stay(text):
    assert redact(text) == text
